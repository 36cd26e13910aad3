#!/usr/bin/env bats
# Files, folders and archives, whole or not.

load common
load junit

@test "bad files give no rows and exit 2, and the rest are converted" {
	report in/good.xml x
	report whole.xml y z
	sed '$d' whole.xml >in/cut.xml
	: >in/empty.xml
	printf '<?xml vers' >in/stub.xml
	local code=0 name
	fg-junit2tsv in missing.xml >out 2>err || code=$?
	same "$code $(pick test <out)" '2 c::x'
	for name in in/cut.xml in/empty.xml in/stub.xml missing.xml; do
		contains "$(cat err)" "$name:"
	done
	echo 'skip-bad = yes' >config
	same "$(columns test --config config in 2>err)" c::x
	contains "$(cat err)" 'warning: skipped in/cut.xml'
}

@test "other files are passed over when found and refused when named" {
	report in/result.txt x
	report in/.hidden.xml y
	echo '<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "c.dtd"><coverage/>' >in/coverage.xml
	echo hello >in/log
	: >in/stamp
	mkfifo in/pipe
	same "$(columns test in)" c::x
	refuses 'no test report' fg-junit2tsv in/coverage.xml
	refuses 'no test report' fg-junit2tsv in/log
	rm in/result.txt
	refuses 'in: found no test report' fg-junit2tsv in
}

@test "archives, nested or piped, give what their folder gives" {
	report in/1/linux.xml x!
	report in/2/linux.xml x
	echo junk >in/1/._linux.xml
	gzip in/2/linux.xml
	(cd in && zip -q ../a.zip 1/linux.xml 1/._linux.xml 2/* && tar -cJf ../a.tar.xz 1 2)
	tar -czf nested.tgz a.zip
	local path
	for path in in a.zip a.tar.xz nested.tgz; do
		same "$(columns run,cell,status --layout '{run}/{cell}.xml' $path | xargs)" '1|linux|fail 2|linux|pass'
	done
	same "$(columns status <a.zip | xargs)" 'fail pass'
	same "$(columns status <in/1/linux.xml)" fail
}

@test "names in an archive need not be ASCII" {
	report a.xml x
	python3 -c 'import zipfile; zipfile.ZipFile("a.zip", "w").write("a.xml", "caf\u00e9.xml")'
	same "$(columns cell --layout '{cell}.xml' a.zip)" café
}

@test "a cut-off archive is an error" {
	report a.xml {1..2000}
	zip -q a.zip a.xml
	tar -czf a.tgz a.xml
	gzip a.xml
	local path
	for path in a.zip a.tgz a.xml.gz; do
		head -c 2000 $path >cut-$path
		refuses "cut-$path" fg-junit2tsv cut-$path
	done
}

@test "links are followed, but nothing counts twice" {
	report in/run-1/a.xml x
	report elsewhere/b.xml y
	ln -s run-1 in/latest
	ln -s .. in/run-1/up
	ln -s ../elsewhere in/z
	same "$(columns run,test --layout '{run}' in | xargs)" 'run-1|c::x z|c::y'
}

@test "any encoding that XML allows, and a wrong label, give the same id" {
	local body='<testsuite><testcase classname="c" name="café"/></testsuite>' path
	printf '\xef\xbb\xbf\r\n<?xml version="1.0"?>\r\n<!-- hi -->%s\r\n' "$body" >bom.xml
	echo "<?xml version='1.0' encoding='utf-16'?>$body" >mislabelled.xml
	echo "<?xml version='1.0' encoding='ISO-8859-1'?>$body" | iconv -f UTF-8 -t ISO-8859-1 >latin.xml
	printf '\xef\xbb\xbf%s' "<?xml version='1.0' encoding='UTF-16'?>$body" >marked
	iconv -f UTF-8 -t UTF-16LE marked >little.xml
	iconv -f UTF-8 -t UTF-16BE marked >big.xml
	for path in *.xml; do
		same "$path $(columns test "$path")" "$path c::café"
	done
}

@test "forbidden bytes cost nothing around them" {
	printf '<testsuite><testcase name="a"><failure message="1\0002&#0;3\xff4"><![CDATA[\033[1mx\a]]> &lt;&amp;</failure></testcase><testcase name="b"/></testsuite>' >a.xml
	same "$(columns test,message,detail a.xml)" "$(lines 'a|1�2�3�4|x� <&' 'b||')"
}

@test "a huge CDATA section is ordinary, and keeps its two ends" {
	{
		printf '<testsuite><testcase name="a"><failure><![CDATA[top'
		head -c 12000000 /dev/zero | tr '\0' '>'
		printf 'bottom]]></failure></testcase></testsuite>'
	} >a.xml
	local detail
	detail=$(columns detail a.xml)
	same "$(tr -d '>' <<<"$detail")" 'top\n[...]\nbottom'
	[ ${#detail} -le 4002 ]
	same "$(columns message a.xml | awk '{ print length }')" 1000
}

@test "no entity is loaded" {
	echo private >note
	echo '<!DOCTYPE testsuite [<!ENTITY e SYSTEM "note">]><testsuite><testcase name="a"><failure>&e;</failure></testcase></testsuite>' >a.xml
	refuses DOCTYPE fg-junit2tsv a.xml
	lacks "$(fg-junit2tsv --skip-bad a.xml 2>&1)" private
}

@test "reports joined or mixed together are refused with the cause" {
	report a.xml x
	cat a.xml a.xml >b.xml
	refuses 'a file of its own' fg-junit2tsv b.xml
	echo '<testsuite><testcase name="a"><testcase name="b"/></testcase></testsuite>' >c.xml
	refuses 'a testcase inside a testcase' fg-junit2tsv c.xml
}

@test "limits of shape are enforced" {
	repeated 300 '<testsuite>' >deep.xml
	refuses 'nested over 200 deep' fg-junit2tsv deep.xml
	echo "<testsuite $(seq -f 'a%g=""' 1001)/>" >wide.xml
	refuses 'over 1000 attributes' fg-junit2tsv wide.xml
	echo "<testsuite><testcase name='a'>$(repeated 100001 '<flakyError/>')" >tries.xml
	refuses 'over 100000 attempts' fg-junit2tsv tries.xml
	report "in/$(repeated 100 d/)a.xml" x
	refuses 'nested over 100 deep' fg-junit2tsv in
	report 0.xml x
	zip -q 1.zip 0.xml
	local i
	for i in 2 3 4 5; do zip -q $i.zip $((i - 1)).zip; done
	same "$(columns test 4.zip)" c::x
	refuses 'nested over 4 deep' fg-junit2tsv 5.zip
}

@test "an archive that unpacks without end is refused" {
	dd if=/dev/zero of=filler bs=1 count=0 seek=200000000 2>/dev/null
	tar -cf - filler | zstd -q >a.tar.zst
	refuses 'over 500 times its size' fg-junit2tsv a.tar.zst
}

@test "a failed write is an error" {
	[ -w /dev/full ] || skip 'no /dev/full'
	report a.xml x
	refuses 'standard output' sh -c 'fg-junit2tsv a.xml >/dev/full'
}
