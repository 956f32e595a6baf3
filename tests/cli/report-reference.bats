# `report` on real output of perf, from the reference data beside the project.
load common

# check_row KIND NAME EXPECTED TOLERANCE, on the JSON in $json
check_row() {
	case $3 in
	not-*) [[ $(field events "$2" status <<<"$json") == "$3" ]] ;;
	absent) [[ $(field metrics "$2" value <<<"$json") =~ ^(null)?$ ||
		$(field metrics "$2" origin <<<"$json") == printed ]] ;;
	*) near "$(field "$1s" "$2" value <<<"$json")" "$3" "$4" ;;
	esac
}

@test "published outputs give the values worked out for them" {
	local file cpu kind name expected tolerance json last='' rows=0 machine
	needs "$reference/perf-outputs"
	while IFS=$'\t' read -r file cpu kind name expected tolerance _; do
		if [[ $file != "$last" ]]; then
			machine=(--machine "$cpu")
			[[ $cpu != unknown ]] || machine=()
			json=$(pmustat report --format json "${machine[@]}" "$reference/perf-outputs/$file")
			last=$file
		fi
		echo "$file: $name"
		check_row "$kind" "$name" "$expected" "$tolerance"
		rows=$((rows + 1))
	done < <(tail -n +2 "$reference/perf-outputs/expected.tsv")
	((rows > 60))
}

@test "published outputs open without --machine too" {
	local file
	needs "$reference/perf-outputs"
	for file in "$reference"/perf-outputs/*.txt; do
		pmustat report "$file" >/dev/null
	done
}

@test "every layout of perf 6.1 and 6.12 reads back" {
	local file files=0
	needs "$reference/oracle/output"
	for file in "$reference"/oracle/output/*/*.txt; do
		pmustat report --format json "$file" |
			jq -e --rawfile printed "$file" -f "$BATS_TEST_DIRNAME/perf-rows.jq" ||
			{ echo "$file"; false; }
		files=$((files + 1))
	done
	((files > 100))
}
