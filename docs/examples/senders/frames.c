// Writes COUNT frames of a motor controller at 1 kHz to standard output, as docs/reference/frames.md describes them.

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct __attribute__((packed)) frame {
    uint8_t sync[2];
    uint32_t t_us;
    float speed;
    uint8_t spare;
    uint16_t cell[4];
    int16_t centiamps;
    uint16_t crc;
};

// CRC-16/IBM-3740, which is often called CCITT-FALSE.
static uint16_t crc16(const uint8_t *bytes, size_t length) {
    uint16_t crc = 0xFFFF;
    while (length--) {
        crc ^= *bytes++ << 8;
        for (int bit = 0; bit < 8; bit++) crc = crc << 1 ^ (crc & 0x8000 ? 0x1021 : 0);
    }
    return crc;
}

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 1000;
    for (int i = 0; i < count; i++) {
        // 0x55AA looks like a sync, as data sometimes does.
        struct frame frame = {{0xAA, 0x55}, 1000u * i, i / 4.0f, 0, {i, 0x55AA, 3700, 3702}, -i, 0};
        frame.crc = crc16((const uint8_t *)&frame + sizeof frame.sync, offsetof(struct frame, crc) - sizeof frame.sync);
        fwrite(&frame, sizeof frame, 1, stdout);
    }
}
