/* Gives a profile's addresses their functions and lines. */
#pragma once

#include "model/profile.h"

struct naming_options {
	string_list folders; /* --symbols */
	bool is_live;	     /* the profile was taken on this machine, just now */
	/*
	 * Loading the kernel's names, or the C library's, takes longer than a short run. So an
	 * object with a trace of the samples stays unnamed, unless the profile is to be kept.
	 */
	bool is_thorough;
};

/* What has names keeps them, unless a file under `folders` gives better ones. */
void profile_name(struct profile *profile, const struct naming_options *options);

/* The share of one event's weight that has no name: a sentence for each cause, with its remedy. */
void profile_explain_unnamed(struct arena *arena, const struct profile *profile,
			     const int *event_of_member, int event, string_list *notes);
