# in_browser PAGE WIDTH EXPRESSION [FLAG]: the expression's value as JSON, once the page has loaded.
# The page sits in a frame, because a headless window cannot be as narrow as a phone.
# shellcheck shell=bash
in_browser() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update
		--user-data-dir="$PWD/profile" "${@:4}")
	((EUID)) || flags+=(--no-sandbox)
	{
		cat "$1"
		echo "<script>parent.postMessage(JSON.stringify($3), '*')</script>"
	} >framed.html
	echo "<script>onmessage = event => document.title = event.data</script>
		<iframe src=framed.html width=$2 height=800></iframe>" >outer.html
	timeout 120 "${CHROMIUM:-chromium}" "${flags[@]}" --virtual-time-budget=5000 \
		--dump-dom "file://$PWD/outer.html" 2>/dev/null | sed -n 's/.*<title>\(.*\)<\/title>.*/\1/p'
}
