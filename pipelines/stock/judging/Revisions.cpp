#include "pipelines/stock/judging/Revisions.h"

#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

namespace passblame {

/// LLVM prints the whole module around every pass, at some 30 MB a second, to
/// see whether it has changed.
constexpr uint64_t MaxPrinted = uint64_t{2} << 30,
                   MaxKept = uint64_t{256} << 20;

static DumpedRun failure(const std::string &Detail) {
  return {.Failure =
              makeReason(v1::REASON_DUMPS_NOT_JUDGED, {{"detail", Detail}})};
}

/// Returns nothing for machine code, and for a pass that has changed nothing.
static std::string_view moduleOf(const Dump &Printed) {
  size_t Start = Printed.Text.find("; ModuleID = ");
  return Start == std::string::npos
             ? ""
             : std::string_view(Printed.Text).substr(Start);
}

static Words printOptions(const Log &Plain) {
  Words Options{"-print-changed", "-print-before-changed",
                "-print-module-scope"};
  // Those options do not reach the code generator's passes on IR.
  Words Names;
  for (const v1::ListedPass &Pass : Plain.CodegenPasses.Passes)
    if (!Pass.on_machine_code() && !Pass.is_analysis() &&
        !Pass.pass().empty() && !isScaffolding(Pass.pass_label()))
      Names.push_back(Pass.pass());
  if (!Names.empty())
    append(Options, {"-print-before=" + join(Names, ","),
                     "-print-after=" + join(Names, ",")});
  return Options;
}

DumpedRun dumpRevisions(const Replayer &Replay) {
  std::unique_ptr<Compilation> Plain = Replay.compile({});
  if (!Plain->succeeded())
    return failure("the compiler fails");

  DumpedRun Run;
  uint64_t Kept = 0, Largest = 0;
  Watch How{.PrintOptions = printOptions(Plain->Seen)};
  How.OnDump = [&](const Log &Seen, const Dump &Next) {
    std::string_view Module = moduleOf(Next);
    const auto &Earlier = Run.All.revisions();
    Largest = std::max<uint64_t>(Largest, Module.size());
    if (Module.empty() || Kept > MaxKept ||
        (!Earlier.empty() &&
         trimmed(Earlier.rbegin()->module()) == trimmed(Module)))
      return;
    bool IsOfPass = !Next.IsBefore && !Earlier.empty() && Seen.count() &&
                    Next.isOf(Seen.at(Seen.count()));
    v1::Revisions::Revision &New = *Run.All.add_revisions();
    New.set_module(std::string(Module));
    Kept += Module.size();
    if (!IsOfPass)
      return;
    New.mutable_site()->set_execution(Seen.count());
    New.set_is_on_function(Seen.at(Seen.count()).Reach == v1::REACH_FUNCTION);
  };

  // The first dump tells whether all of them can be afforded.
  Watch Start = How;
  Start.StopAfter = 2;
  Replay.compile(Start);
  const char *TooLarge =
      "the module is too large to print it around each pass; "
      "a worker for this LLVM needs no dumps";
  if (Largest * Plain->Seen.count() > MaxPrinted)
    return failure(TooLarge);
  Run.All.Clear();
  std::unique_ptr<Compilation> Dumped = Replay.compile(How);
  if (Kept > MaxKept)
    return failure(TooLarge);
  if (!Dumped->succeeded() || Run.All.revisions().empty())
    return failure("the compiler does not print them");

  Run.Executions = Dumped->Seen.count();
  for (v1::Revisions::Revision &Each : *Run.All.mutable_revisions())
    if (Each.site().execution())
      *Each.mutable_site() = Dumped->site(Each.site().execution());
  return Run;
}

} // namespace passblame
