"""pymodbus devices, on the TCP port or the serial port that is named. Devices 3 and 4 are difficult."""

import itertools
import struct
import sys

from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.pdu import ExceptionResponse, ModbusExceptions
from pymodbus.server import StartSerialServer, StartTcpServer


def device(tenths, kind=ModbusSlaveContext):
    high, low = struct.unpack(">2H", struct.pack(">f", 1234.5))
    return kind(
        hr=ModbusSequentialDataBlock(0, [tenths & 0xFFFF, 1, 2, 3, 4, 200]),
        ir=ModbusSequentialDataBlock(0, [0] * 14 + [low, high]),
        co=ModbusSequentialDataBlock(0, [0, 0, 0, 1]),
        di=ModbusSequentialDataBlock(0, [0, 1]),
        zero_mode=True,
    )


turns = itertools.count()


def be_difficult(response):
    """Makes device 3 busy at every third request, and refuse the functions for single writes. Device 4 is unreachable."""
    if response.slave_id == 4:
        code = ModbusExceptions.GatewayNoResponse
        response = ExceptionResponse(response.function_code, code, slave=4, transaction=response.transaction_id)
    if response.slave_id == 3 and ((is_busy := next(turns) % 3 == 0) or response.function_code in (0x85, 0x86)):
        code = ModbusExceptions.SlaveBusy if is_busy else ModbusExceptions.IllegalFunction
        response = ExceptionResponse(response.function_code & 0x7F, code, slave=3, transaction=response.transaction_id)
    return response, False


class MultipleWritesOnly(ModbusSlaveContext):
    def validate(self, fc_as_hex, address, count=1):
        return fc_as_hex not in (5, 6) and super().validate(fc_as_hex, address, count)


devices = {1: device(-125), 2: device(777), 3: device(333, MultipleWritesOnly), 4: device(0)}
context = ModbusServerContext(devices, single=False)
if sys.argv[1].isdigit():
    StartTcpServer(context=context, address=("127.0.0.1", int(sys.argv[1])), response_manipulator=be_difficult)
else:
    StartSerialServer(context=context, port=sys.argv[1], baudrate=115200, ignore_missing_slaves=True)
