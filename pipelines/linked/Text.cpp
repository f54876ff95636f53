#include "pipelines/linked/Text.h"

#include "support/text/Excerpt.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace passblame {

std::string toUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::string excerpt(StringRef Text, unsigned MaxLines) {
  return toUtf8(firstLines(Text, MaxLines));
}

std::string lastLines(StringRef Text, unsigned MaxLines) {
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n', -1, /*KeepEmpty=*/false);
  return excerpt(join(ArrayRef(Lines).take_back(MaxLines), "\n"), MaxLines);
}

std::string withoutAddresses(std::string Text) {
  Regex Address("0x[57][0-9a-f]{11}");
  while (Address.match(Text))
    Text = Address.sub("0x...", Text);
  return Text;
}

} // namespace passblame
