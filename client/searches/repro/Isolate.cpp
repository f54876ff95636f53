#include "client/searches/repro/Isolate.h"

#include "client/base/Files.h"
#include "client/searches/Reduce.h"
#include "client/searches/repro/Narrow.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace passblame {

/// The narrowest form of \p Whole that the stock tools replay.
static Narrowed narrow(Workshop &Shop, const Case &Whole,
                       const v1::Finding &At) {
  Narrowed Found = Shop.Given.isInOpt() ? narrowOpt(Shop, Whole, At)
                                        : narrowLlc(Shop, Whole, At);
  if (Found.ok() && !*Found && Shop.replays(Whole))
    return Whole;
  return Found;
}

/// llc works function by function, and each try on a large module is slow. So
/// this leaves only the guilty function in \p Whole, if that still fails.
static Narrowed extract(Workshop &Shop, Case &Whole) {
  constexpr size_t Large = 100'000;
  const std::string &Function = Shop.Given.Finding.function();
  if (Shop.Given.isInOpt() || Whole.isMachineIR() || Function.empty() ||
      Whole.Input.size() < Large)
    return std::nullopt;
  std::optional<std::string> Text = Shop.filter(
      "llvm-extract -S -preserve-ll-uselistorder -keep-const-init " +
          shellQuote("-func=" + Function),
      Whole);
  if (!Text)
    return std::nullopt;
  Case Part{Whole.Shape};
  Part.setInput(std::move(*Text));
  ASSIGN_OR_RETURN(std::optional<v1::Finding> Again, Shop.findAgain(Part));
  if (!Again)
    return std::nullopt;
  ASSIGN_OR_RETURN(std::optional<Case> Found, narrow(Shop, Part, *Again));
  if (Found)
    Whole = std::move(Part);
  return Found;
}

absl::StatusOr<Case> isolate(Workshop &Shop, Case &Whole) {
  ASSIGN_OR_RETURN(std::optional<Case> Found, extract(Shop, Whole));
  if (Found)
    return *Found;
  ASSIGN_OR_RETURN(Found, narrow(Shop, Whole, Shop.Given.Finding));
  if (Found)
    return *Found;
  // Even printing a module and reading it back can lose what a bug needs.
  ASSIGN_OR_RETURN(Found, Shop.untouchedCase());
  if (Found && Shop.replays(*Found))
    return *Found;
  return absl::UnknownError(fmt::format(
      "the tools in {} do not show this finding of LLVM {}, not even with the "
      "whole pipeline; was that LLVM rebuilt?{}{}",
      Shop.Given.Tools, Shop.Given.Report.llvm_version(),
      Shop.lastLog().empty() ? "" : " They printed:\n", Shop.lastLog()));
}

/// Use-list orders are noise to a reader, and few bugs need them.
static Case tidy(Workshop &Shop, const Case &Found) {
  if (Found.extension() != ".ll")
    return Found;
  Case Shorter{Found.Shape};
  for (absl::string_view Line : absl::StrSplit(Found.Input, '\n'))
    if (Line.find("uselistorder") == absl::string_view::npos &&
        !absl::StartsWith(Line, "; ModuleID") &&
        !(Line.empty() && Shorter.Input.ends_with("\n\n")))
      Shorter.Input.append(Line.data(), Line.size()).push_back('\n');
  return Shop.replays(Shorter) ? Shorter : Found;
}

absl::StatusOr<Case> reduce(Workshop &Shop, const Case &Whole,
                            const Case &Isolated, double Budget,
                            v1::ReproSummary &Summary) {
  // IR reduces far better than machine IR, and a variance in llc is decided by
  // the final output. So there the passes are cut once the module is small.
  Reducer Shrink(Shop, Shop.Given.isInOpt() ? Isolated : Whole, Budget);
  catchInterruptions();
  RETURN_IF_ERROR(Shrink.reducePipeline());
  RETURN_IF_ERROR(Shrink.reduceModule());
  RETURN_IF_ERROR(Shrink.reducePipeline());
  if (!Shrink.cutShort().empty())
    Summary.add_notes(
        escapeIfBinary("the reduction is incomplete, as " + Shrink.cutShort()));
  if (!Shrink.finding())
    return Isolated;

  ASSIGN_OR_RETURN(std::optional<Case> Found,
                   narrow(Shop, Shrink.best(), *Shrink.finding()));
  if (!Found) {
    Summary.add_notes(
        "the stock tools do not show the reduced case, so this one "
        "is not reduced");
    return Isolated;
  }
  Found->Shape.set_reduced(Shrink.cutShort().empty());
  return tidy(Shop, *Found);
}

} // namespace passblame
