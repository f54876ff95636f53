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

static std::optional<v1::Reason> addSymbols(const Job &Work,
                                            const std::filesystem::path &File,
                                            v1::Measurement &Into) {
  static const RE2 Function(R"((.+) [TtWw] \d+ (\d+) *)");
  const Confinement OnlyFile{{File}};
  bool IsTrusted = Work.Task.is_users_own() || Work.Task.no_sandbox();
  Process Lister("ulimit -t 20; exec nm -P -t d --defined-only " +
                     shellQuote(File),
                 {.Limits = IsTrusted ? nullptr : &OnlyFile});
  if (Lister.wait() != 0)
    return makeReason(v1::REASON_CANNOT_MEASURE,
                      {{"what", "the size of the code"},
                       {"detail", escapeIfBinary(Lister.log())}});
  Into.set_is_in_bytes(true);
  const std::string Printed = escapeIfBinary(Lister.log(INT32_MAX));
  for (std::string_view Line : split(Printed)) {
    std::string Name;
    if (uint32_t Size = 0;
        RE2::FullMatch(std::string(Line), Function, &Name, &Size))
      (*Into.mutable_sizes())[stableName(Work, Name)] += Size;
  }
  return std::nullopt;
}

/// A linked program also has the functions of libraries, which no pass has
/// seen.
static void keepCompiled(const Job &Work, const Log &Seen,
                         v1::Measurement &Into) {
  std::set<const std::string *> Functions;
  for (unsigned Number = 1; Number <= Seen.count(); ++Number)
    Functions.insert(Seen.at(Number).Function);
  google::protobuf::Map<std::string, uint32_t> Kept;
  for (const std::string *Each : Functions)
    if (std::string Name = stableName(Work, *Each); Into.sizes().contains(Name))
      Kept[Name] = Into.sizes().at(Name);
  Into.mutable_sizes()->swap(Kept);
}

std::optional<v1::Reason> addSizes(const Job &Work, const Compilation &Run,
                                   v1::Measurement &Into) {
  for (const std::filesystem::path &File : Run.outputs()) {
    if (isSideOutput(File))
      continue;
    const std::string Text = Run.readAsText(File);
    if (contains(Text, {"\0", 1})) {
      if (std::optional<v1::Reason> Why = addSymbols(Work, File, Into))
        return Why;
      continue;
    }
    for (const auto &[Name, Body] : splitFunctions(Text))
      (*Into.mutable_sizes())[stableName(Work, Name)] +=
          std::ranges::count_if(split(Body), isInstruction);
  }
  if (Work.Request.has_place() || Work.Kind == &compiler::Lld)
    keepCompiled(Work, Run.Seen, Into);
  return std::nullopt;
}

} // namespace passblame
