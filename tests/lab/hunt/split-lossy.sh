# shellcheck shell=sh
# split_bill CENTS PEOPLE: prints what each person pays.
split_bill() {
	share=$(($1 / $2)) people=$2
	while [ "$people" -gt 0 ]; do
		echo "$share"
		people=$((people - 1))
	done
}
