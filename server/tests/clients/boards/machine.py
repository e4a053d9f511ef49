"""Stands in for MicroPython's `machine`, so that the example runs without a board."""


class ADC:
    def __init__(self, channel):
        assert channel == 4

    def read_u16(self):
        return round(0.706 / 3.3 * 65535)
