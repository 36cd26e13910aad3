# shellcheck shell=sh
# split_bill CENTS PEOPLE: prints what each person pays.
split_bill() {
	left=$1 people=$2
	while [ "$people" -gt 0 ]; do
		share=$((left / people))
		echo "$share"
		left=$((left - share)) people=$((people - 1))
	done
}
