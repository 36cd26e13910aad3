# From the build's list of settings, and then the programs' help, to a table with tabs between:
#   program, flag, kind, choices, name of the value, description
# The flag "operand" stands for the operands, "verb" for the first of them, and "--" for a command.
# The kinds are switch, text, file, folder, revision, command, choice, and list (choices with commas).

BEGIN {
	OFS = "\t"
	# Only these flags' help spells out their values. Elsewhere "a or b" is just English.
	enumerating = "^--(axis|event|fail-on|format|formats|model-provider|model-tasks|source|view)$"
}

# The words of the first "a, b or c" or "a,b,c" in the text.
function enumeration(text) {
	gsub(/,? or /, ",", text)
	gsub(/, /, ",", text)
	if (!match(text, /[a-z_][a-z0-9_]*(,[a-z_][a-z0-9_]*)+/))
		return ""
	text = substr(text, RSTART, RLENGTH)
	gsub(/,/, " ", text)
	return text
}

# A help that gives only examples takes its choices from one that gives them all.
function choices_of(flag, description) {
	if (description ~ /such as/)
		description = in_full[flag]
	return flag == "--runner" ? runners : flag ~ enumerating ? enumeration(description) : ""
}

function kind_of(value, choices) {
	if (value == "")
		return "switch"
	if (choices != "")
		return value == "LIST" ? "list" : "choice"
	if (value ~ /^(FILE|PATH|LOG)$/)
		return "file"
	if (value ~ /^(REV|REF|BRANCH)$/)
		return "revision"
	return value == "DIR" ? "folder" : value == "COMMAND" ? "command" : "text"
}

function add(owner, flag, value, description) {
	if ((owner, flag) in values)
		return
	flags[owner] = flags[owner] " " flag
	values[owner, flag] = value
	descriptions[owner, flag] = description
	if (description != "" && description !~ /such as/)
		in_full[flag] = description
}

# A line is "-n, --runs N  text", or several flags that share a text: "--good REV, --bad REV  text".
function add_flags(line,    description, count, parts, i, words, value) {
	if (match(line, /  +/)) {
		description = substr(line, RSTART + RLENGTH)
		line = substr(line, 1, RSTART - 1)
	}
	gsub(/\[=[A-Z]+\]|,$/, "", line)
	count = split(line, parts, ", ")
	for (i = 1; i <= count; i++) {
		# A short flag's value is written after its long form.
		split(parts[parts[i] ~ /^-[^-]$/ ? i + 1 : i], words, " ")
		value = words[2]
		split(parts[i], words, " ")
		add(program, words[1], value, description)
	}
}

function borrow_from(stage, owner,    count, names, i, flag) {
	count = split(flags[stage], names, " ")
	for (i = 1; i <= count; i++) {
		flag = names[i]
		if (flag in settings)
			add(owner, flag, values[stage, flag], descriptions[stage, flag])
		if ((owner, flag) in values && descriptions[owner, flag] == "")
			descriptions[owner, flag] = descriptions[stage, flag]
	}
}

function print_program(owner,    count, names, i, flag, choices) {
	count = split(stages[owner], names, " ")
	for (i = 1; i <= count; i++)
		borrow_from(names[i], owner)
	count = split(flags[owner], names, " ")
	for (i = 1; i <= count; i++) {
		flag = names[i]
		choices = choices_of(flag, descriptions[owner, flag])
		print owner, flag, kind_of(values[owner, flag], choices), choices, values[owner, flag],
			descriptions[owner, flag]
	}
	if (owner in verbs)
		print owner, "verb", "choice", substr(verbs[owner], 2), "VERB", ""
	if (usages[owner] ~ /(FILE|PATH|FOLDER|ARGUMENT)\.\.\./)
		print owner, "operand", "file", "", "FILE", ""
	if (usages[owner] ~ /-- [A-Z ]*COMMAND/)
		print owner, "--", "command", "", "COMMAND", ""
}

FNR == NR { settings["--" $2]; next }
/^usage: / { programs[++program_count] = program = $2; usages[program] = $0; in_example = 0; next }
/^stage: / { stages[program] = stages[program] " " $2; next }
/^Every other flag of / { stages[program] = stages[program] " " $5 }
/^example/ { in_example = 1 }
in_example { next }
/^  -/ { add_flags(substr($0, 3)) }
/^  [a-z]/ { verbs[program] = verbs[program] " " $1; usages[program] = usages[program] $0 }
/^TASK is / { verbs[program] = verbs[program] " " enumeration(substr($0, 1, index($0, ", several") - 1)) " " $(NF - 2) }
/^The task / { verbs[program] = verbs[program] " " $3 }

END {
	for (at = 1; at <= program_count; at++)
		print_program(programs[at])
}
