#include "pipelines/linked/Text.h"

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
  constexpr size_t MaxWidth = 400;
  std::string Kept;
  Text = Text.ltrim('\n').rtrim();
  for (unsigned Lines = 0; !Text.empty() && Lines < MaxLines; ++Lines) {
    auto [Line, Rest] = Text.split('\n');
    Kept += Line.take_front(MaxWidth);
    if (Line.size() > MaxWidth)
      Kept += "...";
    if (!Rest.empty())
      Kept += '\n';
    Text = Rest;
  }
  return toUtf8(Text.empty() ? Kept : Kept + "...");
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
