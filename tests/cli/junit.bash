# shellcheck shell=bash
# Shared by the tests of fg-junit2tsv.

# columns NAMES ARGUMENT...: those columns of the converted rows, with "|" between them.
columns() {
	local names=$1
	shift
	fg-junit2tsv "$@" >rows.tsv || return
	pick "$names" <rows.tsv
}

lines() {
	printf '%s\n' "$@"
}

# report PATH TEST...: a test that ends in "!" fails. $STAMP is the suite's timestamp.
report() {
	local path=$1 name
	shift
	mkdir -p "$(dirname "$path")"
	{
		echo "<testsuite name='s' timestamp='${STAMP:-}'>"
		for name; do
			echo "<testcase classname='c' name='${name%!}'>"
			[[ $name != *! ]] || echo '<failure message="no"/>'
			echo '</testcase>'
		done
		echo '</testsuite>'
	} >"$path"
}

# repeated COUNT TEXT
repeated() {
	awk -v count="$1" -v text="$2" 'BEGIN { while (count--) printf "%s", text }'
}
