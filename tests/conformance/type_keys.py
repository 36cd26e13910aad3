"""usage: type_keys.py bash|zsh SETUP LINE...

Types each line into a real shell on a terminal, presses Tab, and prints what the line has become.
"""
import os
import pty
import re
import sys

SHELLS = {
    "bash": (["bash", "--norc", "-i"], r"""bind -x '"\C-t": printf "<%s%s>\n" line: "$READLINE_LINE"'"""),
    "zsh": (["zsh", "-f", "-i"],
            r"""bindkey -e; show() { printf "<%s%s>\n" line: "$BUFFER"; }; zle -N show; bindkey '^T' show"""),
}


def read_until(terminal: int, pattern: str) -> str:
    seen = b""
    while not (found := re.search(pattern.encode(), seen)):
        seen += os.read(terminal, 4096)
    return found.group(1).decode()


def main(shell: str, setup: str, *lines: str) -> None:
    command, binding = SHELLS[shell]
    child, terminal = pty.fork()
    if not child:
        os.execvpe(command[0], command, {**os.environ, "TERM": "vt100", "HISTFILE": "/dev/null"})
    os.write(terminal, f"{setup}; {binding}; PS1=rea''dy\n".encode())
    read_until(terminal, "(ready)")
    for line in lines:
        os.write(terminal, f"\x15{line}\t\x14".encode())
        print(read_until(terminal, r"<line:(.*)>\r").rstrip())
    os.close(terminal)
    os.waitpid(child, 0)


main(*sys.argv[1:])
