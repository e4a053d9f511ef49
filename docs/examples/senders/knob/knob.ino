// Prints the voltage on A0 of a 5 V board. Watch it with: blockgauge --serial /dev/ttyACM0

void setup() {
  Serial.begin(115200);
}

void loop() {
  Serial.print("Knob: ");
  Serial.print(analogRead(A0) * 5.0 / 1023);
  Serial.println(" V");
  delay(20);
}
