#compdef @PROGRAMS@
# Completion of FlakeGuard's programs, for zsh.

_flakeguard_revisions() {
	local -a names expl
	names=(HEAD ${(f)"$(git for-each-ref --format='%(refname:short)' 2>/dev/null)"})
	_wanted revisions expl revision compadd -a names
}

local -a specs
local -i dashes=${words[(i)--]} runs_command=0
case $service in
# @FLAGS@
esac

if ((runs_command && dashes < CURRENT)); then
	shift dashes words
	((CURRENT -= dashes))
	_normal
else
	_arguments -S : $specs
fi
