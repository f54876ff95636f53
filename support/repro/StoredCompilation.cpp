#include "support/repro/StoredCompilation.h"

#include "support/repro/StoredRequest.h"
#include "support/text/ShellLine.h"
#include "support/text/Strings.h"

#include <re2/re2.h>

namespace passblame {

static bool isSafeAlone(const std::string &Word) {
  static const RE2 Known(
      R"(-[cSw]|-O\w*|-[DUI].+|-(pthread|pedantic|ansi|emit-llvm|nostd\w+)|)"
      R"((--?std|--?stdlib|--target)=[\w.+-]+|-[gW][\w=+-]*|)"
      R"(-i(system|quote)[./].*|--sysroot=.+|)"
      R"(-[fm][\w+-]+(=[\w,.+-]+)?)"),
      Acts(
          R"(-g(cc|en)-.*|-m(llvm|mlir|odule).*|-f.*(plugin|use-ld|file|dir\b|)"
          R"(directory|path|cache|output|record|trace|report|usage|coverage|dump|)"
          R"(link|module|crash).*)"),
      Profiles(R"(-f(no-)?(profile|coverage)-(generate|arcs|instr-generate|)"
               R"(mapping|update=.*))");
  return RE2::FullMatch(Word, Known) &&
         (!RE2::FullMatch(Word, Acts) || RE2::FullMatch(Word, Profiles));
}

static bool isSafeWithValue(const std::string &Word, const std::string &Value) {
  static const RE2 Known(
      "-([DUIx]|target|arch|include|i(system|quote|sysroot))"),
      OfFrontEnd(R"(-disable-(O0-optnone|llvm-(passes|optzns))|)"
                 R"(-f(no-)?(pch-timestamp|color-diagnostics))");
  if (Word == "-Xclang")
    return RE2::FullMatch(Value, OfFrontEnd);
  if (Word == "-mllvm")
    return isSafe(readOptions({&Value, 1})[0]);
  return RE2::FullMatch(Word, Known) && !Value.starts_with('-') &&
         !Value.starts_with('@');
}

std::string safeCompilation(const std::string &Line, const std::string &Source,
                            std::vector<std::string> &LeftOut) {
  static const RE2 Compiler(
      R"((?:.*/)?((?:clang|cc|c\+\+)(?:\+\+)?(?:-\d+)?))"),
      // Checking a command ignores these too.
      Output("-o.*|-M.*");
  std::vector<std::string> Words =
      splitWords(Line).value_or(std::vector<std::string>());
  // The program's folder and its launcher are not trusted, and are dropped.
  std::vector<std::string> Kept{"clang"};
  for (const std::string &Word : Words)
    if (RE2::FullMatch(Word, Compiler, Kept.data()))
      break;
  for (size_t I = 0; I < Words.size(); ++I) {
    const std::string &Word = Words[I];
    bool IsLast = I + 1 == Words.size();
    if (!IsLast && isSafeWithValue(Word, Words[I + 1]))
      Kept.insert(Kept.end(), {Word, Words[++I]});
    else if (isSafeAlone(Word))
      Kept.push_back(Word);
    else if (Word.starts_with('@') ||
             (Word.starts_with('-') && !RE2::FullMatch(Word, Output)))
      LeftOut.push_back(Word.substr(0, Word.find('=')));
  }
  Kept.push_back(Source);
  return shellJoin(Kept);
}

} // namespace passblame
