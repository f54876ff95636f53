// Command lines: a shell's, opt's and llc's, and clang's own.

#include "client/inputs/ToolCommand.h"
#include "client/inputs/clang/Translate.h"
#include "support/text/ShellLine.h"
#include "support/text/Strings.h"
#include "tests/fuzz/Fuzz.h"

using namespace passblame;

void fuzz(std::string_view Text) {
  for (const ShellCommand &Each :
       parseShellLine(Text).value_or(std::vector<ShellCommand>())) {
    require(splitWords(shellJoin(Each.Words)).value() == Each.Words);
    parseToolCommand(Each.Words).IgnoreError();
    require(translate({Each.Words, "-emit-obj", "22"})
                .Request.arguments(0)
                .starts_with("-passes="));
  }
}
