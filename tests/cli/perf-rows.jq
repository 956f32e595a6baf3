# Whether a JSON report has exactly the rows of $printed: a command line, then what perf printed.
# Unlike the product, this learns the layout and the locale from the command line.
($printed | split("\n")) as $lines
| $lines[0] as $command
| ($command | test("de_DE")) as $german
| (if $command | test("-x,") then "," elif $command | test("-x';'") then ";" else " +" end) as $gap
| def number:
	if startswith("<") then .[1:-1] | sub(" "; "-")
	elif $german then gsub("\\."; "") | sub(","; ".") | tonumber
	else gsub(","; "") | tonumber end;
def json_row:
	def value($key): (capture("\"\($key)\" : \"?(?<v>[^\"]*?)\"?, \"") | .v) // null;
	select(test("counter-value"))
	| { time: value("interval"), count: value("counter-value"), name: value("event"),
	    scope: (value("core") // value("socket") // value("thread") //
		    (value("cpu") | if . then "CPU" + . else . end)) };
def column_row:
	(if $command | test(" -I ") then "(?<time>[0-9.]+)\($gap)" else "" end) as $time
	| (if $command | test(" -A |per-thread") then "(?<scope>[A-Za-z]+-?[0-9]+)\($gap)"
	   elif $command | test("per-(core|socket)") then "(?<scope>S[-0-9DC]+)\($gap)[0-9]+\($gap)"
	   else "" end) as $scope
	| (if $gap == " +" then " +(msec +|ns +)?" else "\($gap)(msec|ns)?\($gap)" end) as $unit
	| select(test("seconds") | not)
	| capture("^ *\($time)\($scope)(?<count><[a-z ]+>|[0-9.,]*?[0-9])\($unit)" +
		  "(?<name>software/[^/]*/|(?!msec|ns)[a-z][-a-z0-9_:]+)");
[$lines[1:][] | if $command | test(" -j ") then json_row else column_row end
	| [(.time | if . then tonumber else . end), .scope // "total",
	   (.name | sub(" \\[software]"; "")), (.count | number)]] as $expected
| ($expected | any(.[0])) as $timed
| ($expected | any(.[1] != "total")) as $split
| [.events[] | select((.time != null) == $timed and (.scope != "total") == $split)
	| [.time, .scope, .name, .value // .status]]
| ($expected | length) > 0 and sort == ($expected | sort)
