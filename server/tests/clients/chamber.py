"""Two pymodbus devices, on the TCP port or the serial port that is named."""

import struct
import sys

from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.server import StartSerialServer, StartTcpServer


def device(tenths):
    high, low = struct.unpack(">2H", struct.pack(">f", 1234.5))
    return ModbusSlaveContext(
        hr=ModbusSequentialDataBlock(0, [tenths & 0xFFFF, 1, 2, 3, 4, 200]),
        ir=ModbusSequentialDataBlock(0, [0] * 14 + [low, high]),
        co=ModbusSequentialDataBlock(0, [0, 0, 0, 1]),
        di=ModbusSequentialDataBlock(0, [0, 1]),
        zero_mode=True,
    )


context = ModbusServerContext({1: device(-125), 2: device(777)}, single=False)
if sys.argv[1].isdigit():
    StartTcpServer(context=context, address=("127.0.0.1", int(sys.argv[1])))
else:
    StartSerialServer(context=context, port=sys.argv[1], baudrate=115200, ignore_missing_slaves=True)
