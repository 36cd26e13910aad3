# usage: awk -v version=VERSION -f assemble.awk SETTINGS SCRIPT
# Builds a pipeline: puts preamble.sh, with its blanks filled in, in the place of ". @PREAMBLE@".
# SETTINGS is what the programs print for --list-settings.

FNR == NR {
	settings = settings $1 ":" $2 " "
	variable = "FLAKEGUARD_" toupper($2)
	gsub(/-/, "_", variable)
	if ($3 == "guarded")
		guarded = guarded $2 ":" variable " "
	next
}

$0 == ". @PREAMBLE@" {
	while ((getline <"pipelines/preamble.sh") > 0) {
		sub(/@VERSION@/, version)
		sub(/@SETTINGS@/, settings)
		sub(/@GUARDED@/, guarded)
		print
	}
	next
}

{ print }
