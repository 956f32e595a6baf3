# shellcheck shell=bash
# A page's `sh` blocks, in order, as one script.
commands_of() {
	awk '/^```/ { inside = !inside && $0 == "```sh"; next } inside' "$1"
}
