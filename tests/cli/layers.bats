#!/usr/bin/env bats
# The folders of lib/ include each other in one direction only.

load common

# From the bottom up: a folder may include those before it.
LAYERS='base signature http reports formats store ingest history policy run cause render github blame screen suite lint model explain bisect verify audit'
# The first three use the network, and only these five may include them.
ONLINE='http github model blame explain'

# wrong_includes: of the lib/ in the working folder.
wrong_includes() {
	awk -F '"' -v layers="$LAYERS" -v online="$ONLINE" '
		BEGIN {
			for (i = split(layers, names, " "); i; i--) layer[names[i]] = i
			for (i = split(online, names, " "); i; i--) network[names[i]] = i
		}
		FNR == 1 {
			split(FILENAME, path, "/")
			own = path[2]
			if (!(own in layer)) print own " is in no layer"
		}
		/^#include ".*\// && own in layer {
			split($2, path, "/")
			other = path[1]
			if (!(other in layer) || layer[other] > layer[own]) print FILENAME " reaches up to " $2
			else if (other in network && network[other] <= 3 && !(own in network)) print FILENAME " goes online by " $2
		}' lib/*/*.[ch]
}

@test "includes point down, and few of them to the network" {
	cd "$ROOT"
	same "$(wrong_includes)" ""
}

@test "the check notices each kind of wrong include" {
	mkdir -p lib/base lib/new lib/screen
	echo '#include "gate/gate.h"' >lib/base/a.h
	echo '#include "base/a.h"' >lib/new/b.c
	echo '#include "services/github/client.h"' >lib/screen/c.c
	same "$(wrong_includes)" 'lib/base/a.h reaches up to gate/gate.h
new is in no layer
lib/screen/c.c goes online by services/github/client.h'
}
