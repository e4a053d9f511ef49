// Stands in for Arduino's core, so that the example sketch runs without a board.
#include <unistd.h>

#include <cstdio>

struct {
  void begin(long) { setbuf(stdout, nullptr); }
  void print(const char *text) { fputs(text, stdout); }
  void print(double value) { printf("%.2f", value); }
  void println(const char *text) { printf("%s\r\n", text); }
} Serial;

const int A0 = 14;
int analogRead(int) { return 512; }
void delay(int millis) { usleep(millis * 1000); }

#include "knob.ino"

int main() {
  setup();
  for (;;) loop();
}
