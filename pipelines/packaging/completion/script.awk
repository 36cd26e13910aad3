# usage: awk -v shell=bash|zsh -f script.awk TABLE TEMPLATE
# Writes the table of flags.awk into a shell's completion script, at @FLAGS@ and @PROGRAMS@.

BEGIN {
	FS = "\t"
	actions["text"] = " "
	actions["file"] = "_files"
	actions["folder"] = "_files -/"
	actions["revision"] = "_flakeguard_revisions"
	actions["command"] = "_cmdstring"
}

function zsh_action() {
	if ($3 == "list")
		return "_sequence compadd - " $4
	if ($2 == "--runner")
		return "{compadd - " $4 " || _files}"
	return $3 == "choice" ? "(" $4 ")" : actions[$3]
}

# One argument of _arguments. Any flag may be given again.
function zsh_spec(    description) {
	if ($2 == "verb" || $2 == "operand")
		return ($2 == "verb" ? "1:" : "*:") tolower($5) ":" zsh_action()
	description = $6
	gsub(/[][\\]/, "\\\\&", description)
	gsub(/'/, "'\"'\"'", description)
	if ($3 == "switch")
		return "*" $2 "[" description "]"
	return "*" $2 ($2 ~ /^--/ ? "=" : "+") "[" description "]:" $5 ":" zsh_action()
}

function print_case(program) {
	if (shell == "bash")
		printf "\t%s) printf '%%s\\n'%s ;;\n", program, words[program]
	else
		printf "%s) runs_command=%d specs=(%s) ;;\n", program, program in runs_command, words[program]
}

FNR == NR {
	if (!($1 in words))
		programs = programs (programs == "" ? "" : " ") $1
	if (shell == "bash")
		words[$1] = words[$1] " \\\n\t\t'" $2 " " $3 ($4 == "" ? "" : " " $4) "'"
	else if ($2 == "--")
		runs_command[$1]
	else
		words[$1] = words[$1] "\n\t'" zsh_spec() "'"
	next
}

/@FLAGS@/ {
	count = split(programs, names, " ")
	for (i = 1; i <= count; i++)
		print_case(names[i])
	next
}

{ sub(/@PROGRAMS@/, programs); print }
