// Measures the functions in what a compiler has written.

#include "pipelines/stock/measuring/Measure.h"
#include "pipelines/stock/text/Code.h"
#include "support/process/Process.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

/// Only an instruction is indented by exactly two spaces, and the bracket that
/// ends a switch.
static bool isInstruction(std::string_view Line) {
  return Line.starts_with("  ") &&
         !startsWithAny(Line, {"   ", "  ]", "  uselistorder"}) &&
         !contains(Line, "@llvm.dbg.");
}

static v1::Reason cannotMeasure(const std::string &Why) {
  return makeReason(
      v1::REASON_CANNOT_MEASURE,
      {{"what", "the size of the code"}, {"detail", escapeIfBinary(Why)}});
}

/// \p Compiled are the functions that passes are known to have run on.
static std::optional<v1::Reason>
addSymbols(const Job &Work, const std::filesystem::path &File,
           const std::set<std::string> &Compiled, v1::Measurement &Into) {
  static const RE2 Function(
      R"( *\d+: (\w+) +(\w+) FUNC +\w+ +\w+ +(?:\[.*\] +)?(\d+) (.+))");
  const Confinement OnlyFile{{File}};
  bool IsTrusted = Work.Task.is_users_own() || Work.Task.no_sandbox();
  Process Lister("ulimit -t 20; exec readelf -s -W " + shellQuote(File),
                 {.Limits = IsTrusted ? nullptr : &OnlyFile});
  if (Lister.wait() != 0)
    return cannotMeasure("without a worker, that needs an ELF object");

  // An alias has the address of its function. Of two constructors, the one with
  // the later name is the function.
  std::map<std::string, std::pair<std::string, uint32_t>> ByAddress;
  const std::string Printed = escapeIfBinary(Lister.log(INT32_MAX));
  std::string Member;
  for (std::string_view Line : split(Printed)) {
    if (Line.starts_with("File: "))
      Member = Line;
    std::string Address, Section, Name;
    uint32_t Size = 0;
    if (!RE2::FullMatch(std::string(Line), Function, &Address,
                        RE2::CRadix(&Size), &Section, &Name))
      continue;
    Name = stableName(Work, Name);
    auto &Known = ByAddress[join({Member, Section, Address})];
    if (std::pair(Compiled.contains(Name), Name) >
        std::pair(Compiled.contains(Known.first), Known.first))
      Known = {Name, Size};
  }

  // A linked program also has the functions of libraries.
  bool MayBeLinked = Work.Request.has_place() || Work.Kind == &compiler::Lld;
  for (const auto &[Address, Symbol] : ByAddress)
    if (!MayBeLinked || Compiled.contains(Symbol.first))
      (*Into.mutable_sizes())[Symbol.first] += Symbol.second;
  Into.set_is_in_bytes(true);
  if (MayBeLinked && Into.sizes().empty())
    return cannotMeasure(
        "the output has no symbol for any function that was optimised");
  return std::nullopt;
}

std::optional<v1::Reason> addSizes(const Job &Work, const Compilation &Run,
                                   v1::Measurement &Into) {
  std::set<const std::string *> Traced;
  for (unsigned Number = 1; Number <= Run.Seen.count(); ++Number)
    Traced.insert(Run.Seen.at(Number).Function);
  std::set<std::string> Compiled;
  for (const std::string *Function : Traced)
    if (!Function->empty())
      Compiled.insert(stableName(Work, *Function));

  for (const std::filesystem::path &File : Run.outputs()) {
    if (isSideOutput(File))
      continue;
    const std::string Text = Run.readAsText(File);
    if (contains(Text, {"\0", 1})) {
      if (std::optional<v1::Reason> Why =
              addSymbols(Work, File, Compiled, Into))
        return Why;
      continue;
    }
    for (const auto &[Name, Body] : splitFunctions(Text))
      (*Into.mutable_sizes())[stableName(Work, Name)] +=
          std::ranges::count_if(split(Body), isInstruction);
  }
  return std::nullopt;
}

} // namespace passblame
