"""A ProxyCommand that carries at most KBITS a second each way. Usage: slow_link.py KBITS HOST PORT"""

import os
import socket
import sys
import threading
import time

rate = int(sys.argv[1]) * 125
link = socket.create_connection((sys.argv[2], int(sys.argv[3])))


def carry(read, write):
    while chunk := read(1400):
        time.sleep(len(chunk) / rate)
        write(chunk)
    os._exit(0)


threading.Thread(target=carry, args=(link.recv, lambda chunk: os.write(1, chunk)), daemon=True).start()
carry(lambda size: os.read(0, size), link.sendall)
