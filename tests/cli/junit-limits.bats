#!/usr/bin/env bats
# fg-junit2tsv on several threads, on hostile input, and in little memory.

load common
load junit

# capped COMMAND...: with 256 MB of addresses, where there is such a limit and no sanitizer needs more.
capped() {
	if can_cap; then (ulimit -v 262144 && "$@"); else "$@"; fi
}

can_cap() {
	(ulimit -v 262144 && fg-junit2tsv --version; exit) >/dev/null 2>&1
}

@test "rows and messages are the same, in the same order, on any number of threads" {
	"$ROOT/tests/bench/big_suite.py" --reports in --tests 20 --runs 20 --cells 3
	"$ROOT/tests/bench/big_suite.py" --reports in --tests 1200 --first-run 4 --runs 1 --cells 2
	head -c 100000 in/4/macos-3.10.xml >in/4/cut.xml
	: >in/5/empty.xml
	report in/6/none.xml
	zip -qj in/7.zip in/7/*
	(cd in/8 && tar -czf ../8.tgz -- *) && rm -r in/8
	{
		printf 'run\tpath\n'
		printf '%s\t%s\n' 101 in/4 102 in/gone 103 in/7.zip 104 in/9
	} >manifest.tsv
	local jobs
	for jobs in 1 7; do
		run -2 capped sh -c "fg-junit2tsv -j $jobs --manifest manifest.tsv --layout 'in/{run}/{cell}.xml' in \
			>$jobs.tsv 2>$jobs.log"
		cmp 1.tsv $jobs.tsv
		cmp 1.log $jobs.log
	done
	same "$(pick run <7.tsv | uniq | xargs)" "101 103 104 $(seq 20 | xargs)"
	same "$(grep -o 'in/[a-z0-9/.]*' 7.log | xargs)" 'in/4/cut.xml in/gone in/4/cut.xml in/5/empty.xml in/6/none.xml'
	contains "$(cat 7.log)" 'passed over 3 reports'
}

@test "captured output beyond the limit on a tag streams through, from an archive too" {
	{
		printf '<testsuite><testcase name="a"><system-out><![CDATA['
		seq 50000
		head -c 17000000 /dev/zero | tr '\0' x
		printf ']]></system-out></testcase><testcase name="b"><failure/></testcase></testsuite>'
	} | zstd -q >a.xml.zst
	capped fg-junit2tsv -j 2 a.xml.zst >rows.tsv
	same "$(pick test,status <rows.tsv | xargs)" 'a|pass b|fail'
}

@test "a message beyond the limit on a tag is cut, and the rest of the tag is read" {
	python3 - <<-'PY' >a.xml
		print('<testsuite><testcase name="a"><failure message="got ' + "it's &lt;é&gt;" * 90000 + "x" * 16000000 + '">trace</failure>')
		print('</testcase><testcase note="' + "&lt;" * 300000 + '" name="b"/></testsuite>')
	PY
	capped fg-junit2tsv a.xml >rows.tsv
	same "$(pick test,status,detail <rows.tsv | xargs)" 'a|fail|trace b|pass|'
	contains "$(cat rows.tsv)" "got it's <é>it's"
}

@test "compression within compression is read, and counted" {
	report a.xml a
	gzip <a.xml | gzip | zstd -q >a.xml.zst
	same "$(fg-junit2tsv a.xml.zst | pick test)" "$(fg-junit2tsv a.xml | pick test)"
	python3 - <<-'PY' >nothing.xml.gz
		import gzip, sys
		empty = gzip.compress(b"")
		padded = empty[:3] + b"\4" + empty[4:10] + b"\xff\xff" + bytes(65535) + empty[10:]
		sys.stdout.buffer.write(gzip.compress(padded * 16) * 70)
	PY
	refuses 'over 500 times its size' capped fg-junit2tsv nothing.xml.gz
}

@test "a flood of names is refused" {
	{ echo '<testsuite>' && seq -f '<a%g/>' 12000; } >names.xml
	refuses 'over 10000 different names' capped fg-junit2tsv names.xml
}

@test "a bomb made of reports gives one message and no rows" {
	python3 - <<-'PY' | zstd -q >a.tar.zst
		import sys, tarfile
		report = (b"<testsuite>" + b'<testcase name="a"/>' * 50000 + b"</testsuite>").ljust(1 << 20)
		member = tarfile.TarInfo("a.xml")
		member.size = len(report)
		sys.stdout.buffer.write((member.tobuf() + report) * 66)
	PY
	run -2 capped fg-junit2tsv a.tar.zst
	same "${#lines[@]}" 2
	contains "$output" 'a.tar.zst: it unpacks to over 500 times its size'
}

@test "bombs made of members or of their names are refused" {
	python3 - <<-'PY'
		import gzip, tarfile
		def save(path, member, count):
		    member.type = tarfile.SYMTYPE
		    with open(path, "wb") as out:
		        out.write(gzip.compress(member.tobuf() * 20) * (count // 20))
		save("many.tgz", tarfile.TarInfo("a"), 200020)
		save("long.tgz", tarfile.TarInfo("a" * 200000), 20)
	PY
	refuses 'over 200,000 members' capped fg-junit2tsv many.tgz
	refuses 'over 500 times its size' capped fg-junit2tsv long.tgz
}

@test "an archive whose unpacking asks for more memory than there is gets a message" {
	python3 - <<-'PY'
		import lzma, struct, zlib
		packed = bytearray(lzma.compress(b"<testsuite/>", preset=0))
		packed[16] = 38  # a dictionary of 2 GB
		packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
		open("a.xml.xz", "wb").write(packed)
	PY
	# A sanitizer has a cap of its own.
	export ASAN_OPTIONS=${ASAN_OPTIONS:-}:allocator_may_return_null=1:max_allocation_size_mb=256
	export TSAN_OPTIONS=${TSAN_OPTIONS:-}:allocator_may_return_null=1:max_allocation_size_mb=256
	[ "$(uname)" = Linux ] || skip "only Linux caps addresses"
	refuses 'needs more memory than there is' capped fg-junit2tsv a.xml.xz
}
