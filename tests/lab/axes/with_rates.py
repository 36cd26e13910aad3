"""usage: with_rates.py COMMAND...

Runs the command with the lab's service of exchange rates at RATES_PORT, on loopback. Like a real
service it is not always well: it hangs up on one caller in ten.
"""
import os
import random
import socket
import subprocess
import sys
import threading


def serve(listener):
    dice = random.Random(1)
    while True:
        with listener.accept()[0] as caller:
            if dice.random() >= 0.1:
                caller.sendall(b"EUR 1.08\n")


service = socket.create_server(("127.0.0.1", 0))
threading.Thread(target=serve, args=[service], daemon=True).start()
sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "RATES_PORT": str(service.getsockname()[1])}))
