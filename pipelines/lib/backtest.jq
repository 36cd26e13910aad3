# Lays out the totals among fg-hindsight's records, side by side. Run with --slurp --raw-output.
include "text";

def spaces($count): [range($count) | " "] | join("");
def left($width): . + spaces($width - length);
def right($width): spaces($width - length) + .;
def of($whole): if $whole > 0 then "\(.) (\(. * 100 / $whole | floor)%)" else tostring end;

def figures: [
	["Runs", .runs],
	["  red", .runs as $all | .red_runs | of($all)],
	["Red runs saved", .red_runs as $all | .red_runs_saved | of($all)],
	["  though a break was in them", .false_greens],
	["Failures excused", .failures as $all | .failures_excused | of($all)],
	["Breaks masked (failures)", .breaks_masked],
	["Tickets opened", .tickets_opened],
	["  issues", .issues],
	["Tests quarantined", .quarantines],
	["  most at one time", .listed],
	["Quarantine lines updated", .updates],
	["Releases", .releases],
	["Relapses", .relapses],
	["Longest review queue", .reviews]
];

def table:
	(.[0] | [""] + (figures | map(.[0]))) as $names
	| ($names | map(length) | max) as $width
	| [($names | map(left($width)))]
	+ map([.settings | printable] + (figures | map(.[1] | tostring))
		| (map(length) | max) as $width | map(right($width + 3)))
	| transpose[] | join("");

def masked:
	select(.masked_tests != [])
	| "", "Breaks masked with \(.settings | printable):",
	(.masked_tests[:10][] | "  - \(printable)"),
	(.masked_tests[10:] | select(. != []) | "  and \(length) more; --json lists them");

map(select(.scope == "total"))
| (.[0] | "\(.sweeps) sweep\(if .sweeps == 1 then "" else "s" end) from \(.from[:10]) to \(.to[:10]), as if every proposal had been merged at once"),
	"", table, (.[] | masked)
