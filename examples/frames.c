/* The tutorial's slow program: it fills and sums ten frames. Build it with -DREUSE for the fix. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	FRAME_COUNT = 10,
	FRAME_BYTES = 48 << 20
};

static unsigned char *frame_begin(void)
{
#ifdef REUSE
	static unsigned char frame[FRAME_BYTES];

	return frame;
#else
	return malloc(FRAME_BYTES);
#endif
}

static void frame_end(unsigned char *frame)
{
#ifdef REUSE
	(void)frame;
#else
	free(frame);
#endif
}

int main(void)
{
	unsigned long sum = 0;

	for (int i = 0; i < FRAME_COUNT; i++) {
		unsigned char *frame = frame_begin();

		if (!frame)
			return EXIT_FAILURE;
		memset(frame, i, FRAME_BYTES);
		for (size_t at = 0; at < FRAME_BYTES; at += 256)
			sum += frame[at];
		frame_end(frame);
	}
	printf("%lu\n", sum);
	return EXIT_SUCCESS;
}
