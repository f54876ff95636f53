/* Sorts some numbers, and prints their hash and how many are prime. */
#include <stdint.h>
#include <stdio.h>

enum { Count = 200 };
volatile int Seed;

__attribute__((noinline)) void fill(uint32_t *Values) {
  Seed = 1234;
  uint32_t State = Seed;
  for (int I = 0; I < Count; ++I) {
    State = State * 1664525 + 1013904223;
    Values[I] = State >> 20;
  }
}

static void swap(uint32_t *A, uint32_t *B) {
  uint32_t Old = *A;
  *A = *B;
  *B = Old;
}

static void sort(uint32_t *Values, int Size) {
  if (Size < 2)
    return;
  int Below = 0;
  for (int I = 0; I < Size - 1; ++I)
    if (Values[I] < Values[Size - 1])
      swap(&Values[I], &Values[Below++]);
  swap(&Values[Below], &Values[Size - 1]);
  sort(Values, Below);
  sort(Values + Below + 1, Size - Below - 1);
}

static int isPrime(uint32_t Value) {
  for (uint32_t Divisor = 2; Divisor * Divisor <= Value; ++Divisor)
    if (Value % Divisor == 0)
      return 0;
  return Value > 1;
}

static uint32_t hash(const uint32_t *Values) {
  uint32_t Hash = 2166136261;
  for (int I = 0; I < Count; ++I)
    Hash = (Hash ^ Values[I]) * 16777619;
  return Hash;
}

int main(void) {
  uint32_t Values[Count];
  fill(Values);
  sort(Values, Count);
  int Primes = 0;
  for (int I = 0; I < Count; ++I)
    Primes += isPrime(Values[I]);
  printf("%08x %d\n", hash(Values), Primes);
  return 0;
}
