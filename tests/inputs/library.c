/* Uses what the evaluator has of C and its library. The output is its own check:
   it has to be the same from the evaluator and from the compiled program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Item {
  char Name[12];
  unsigned Flags : 5;
  int Weight : 11;
  struct Item *Next;
};

static unsigned long long State = 2024;
static unsigned long long next(void) {
  return State = State * 6364136223846793005ULL + 1442695040888963407ULL;
}

static int depth(const struct Item *List) { return List ? 1 + depth(List->Next) : 0; }
static int weigh(struct Item Copy) { return Copy.Weight += Copy.Flags; }

static void numbers(void) {
  short Samples[67];
  long Sum = 0;
  double Mean = 0;
  for (int I = 0; I < 67; ++I)
    Samples[I] = (short)(next() >> 48);
  for (int I = 0; I < 67; ++I)
    Sum += abs(Samples[I]) % 97 + (Samples[I] >> 3);
  for (int I = 0; I < 67; ++I)
    Mean += (float)Samples[I] / 67;
  unsigned __int128 Wide = (unsigned __int128)next() * State;
  printf("%ld %+.6f %10.3e %llx %hhd|%-5u|%05x %d\n", Sum, Mean, Mean,
         (unsigned long long)(Wide >> 61), Samples[3], 7U, 255, __builtin_popcountll(State));
}

int main(void) {
  struct Item *List = NULL;
  for (int I = 0; I < 9; ++I) {
    struct Item *New = calloc(1, sizeof *New);
    snprintf(New->Name, 7, "item%d", I * 37);
    New->Flags = next() >> 59;
    New->Weight = (int)(next() >> 55) - 256;
    New->Next = List;
    List = New;
  }
  char *Names = malloc(1);
  *Names = 0;
  printf("%d\n", depth(List));
  while (List) {
    struct Item *Done = List;
    Names = strcat(realloc(Names, strlen(Names) + 12), Done->Name);
    printf("%*.*s %d %d\n", 8, 5, Done->Name, weigh(*Done), strcmp(Done->Name, "item3") < 0);
    List = Done->Next;
    free(Done);
  }
  puts(strchr(Names, '7'));
  fputs("not compared\n", stderr);
  fwrite(Names, 2, 3, stdout);
  putchar('\n');
  free(Names);
  numbers();
  exit(3);
}
