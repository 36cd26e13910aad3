#!/usr/bin/env bats
# The recipe of flakeguard-scale(7) over GNU parallel's --sshlogin, to an sshd of this test's own.

load ../cli/common
load ../cli/scale

teardown() {
	[ ! -S control ] || ssh -F ssh_config -O exit 127.0.0.1
	[ -z "${server-}" ] || kill "$server"
}

@test "the recipe gives the bytes of one process over ssh" {
	sshd=$(PATH=$PATH:/usr/sbin command -v sshd) && command -v rsync || skip 'needs sshd and rsync'
	[ "$(id -u)" -ne 0 ] || [ -d /run/sshd ] || skip "as root, sshd needs the folder /run/sshd"
	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	mkdir remote
	ssh-keygen -q -t ed25519 -N '' -f host_key
	ssh-keygen -q -t ed25519 -N '' -f user_key
	echo "[127.0.0.1]:$port $(cat host_key.pub)" >known_hosts
	# The worker starts in an empty folder, so it has only the files that were sent.
	cat >worker <<-END
		#!/bin/sh
		echo >>'$PWD/commands'
		cd '$PWD/remote' && HOME=\$PWD PATH='$PATH' exec bash -c "\$SSH_ORIGINAL_COMMAND"
	END
	chmod +x worker
	cat >sshd_config <<-END
		ListenAddress 127.0.0.1:$port
		HostKey $PWD/host_key
		AuthorizedKeysFile $PWD/user_key.pub
		AuthenticationMethods publickey
		ForceCommand $PWD/worker
		PidFile none
		StrictModes no
	END
	cat >ssh_config <<-END
		Port $port
		IdentityFile $PWD/user_key
		IdentitiesOnly yes
		IdentityAgent none
		UserKnownHostsFile $PWD/known_hosts
		BatchMode yes
		ControlMaster auto
		ControlPath $PWD/control
		ControlPersist 20
		ConnectionAttempts 10
	END
	"$sshd" -D -f "$PWD/sshd_config" -E "$PWD/sshd.log" 3>&- &
	server=$!
	echo "4/ssh -F $PWD/ssh_config 127.0.0.1" >hosts
	HOME=$PWD follow_recipe --tests 600 --cells 4 --runs 3
	[ "$(wc -l <commands)" -ge 14 ] # two batches of reports, and three passes over four parts
}
