"""MicroPython on a Raspberry Pi Pico: prints the chip's temperature.

Save it on the board as main.py, and watch it with: blockgauge --serial /dev/ttyACM0
"""

import time

from machine import ADC

sensor = ADC(4)

while True:
    volts = sensor.read_u16() * 3.3 / 65535
    # The RP2040's sensor gives 0.706 V at 27 °C, and 1.721 mV less for each degree more.
    print(f"Chip: {27 - (volts - 0.706) / 0.001721:.1f} °C")
    time.sleep(0.1)
