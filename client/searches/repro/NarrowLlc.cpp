#include "client/searches/repro/Narrow.h"
#include "support/repro/Commands.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

namespace passblame {
namespace {

/// The passes that llc runs, and the gaps between them. Gap N is before pass N.
class Schedule {
public:
  explicit Schedule(const v1::Report &Listed)
      : Passes(Listed.passes().begin(), Listed.passes().end()) {}

  size_t size() const { return Passes.size(); }
  bool isNamed(size_t Index) const {
    return Index < size() && Passes[Index].has_instance();
  }
  bool isInIR(size_t Gap) const {
    return Gap == 0 ? size() && !Passes[0].on_machine_code()
                    : !Passes[Gap - 1].on_machine_code();
  }

  std::optional<size_t> find(const v1::Finding &At) const {
    unsigned Turn = 0;
    for (size_t I = 0; I < size(); ++I)
      if (Passes[I].pass_label() == At.pass_label() &&
          (At.has_instance()
               ? isNamed(I) && Passes[I].instance() == At.instance()
               : ++Turn == std::max(At.occurrence(), 1U)))
        return I;
    return std::nullopt;
  }

  /// These return false for a gap between two passes that have no names.
  bool startAt(size_t Gap, v1::Reproducer &Shape) const {
    return mark(Gap, /*PrefersNext=*/true, *Shape.mutable_start_before(),
                *Shape.mutable_start_after());
  }
  bool stopAt(size_t Gap, v1::Reproducer &Shape, bool PrefersNext) const {
    Shape.set_ends_in_ir(isInIR(Gap));
    return mark(Gap, PrefersNext, *Shape.mutable_stop_before(),
                *Shape.mutable_stop_after());
  }

private:
  bool mark(size_t Gap, bool PrefersNext, std::string &Before,
            std::string &After) const {
    bool UsesNext = isNamed(Gap) && (PrefersNext || !isNamed(Gap - 1));
    if (!UsesNext && !isNamed(Gap - 1))
      return false;
    const v1::ListedPass &Pass = Passes[UsesNext ? Gap : Gap - 1];
    Before = After = "";
    (UsesNext ? Before : After) =
        Pass.pass() +
        (Pass.instance() ? "," + std::to_string(Pass.instance()) : "");
    return true;
  }

  std::vector<v1::ListedPass> Passes;
};

} // namespace

/// \p Whole, with the module that the passes of \p Ahead make of its own.
static std::optional<Case> advance(Workshop &Shop, const Case &Whole,
                                   const v1::Reproducer &Ahead) {
  std::string Command = toolCommand(Shop.Given, {Ahead}) + " -filetype=asm";
  if (Ahead.ends_in_ir()) {
    // An older llc has no such option.
    if (std::strtol(Shop.Given.Report.llvm_version().c_str(), nullptr, 10) >=
        22)
      Command += " -preserve-ll-uselistorder";
    Command += std::string(" | ") + IRInMachineIR;
  }
  std::optional<std::string> Output = Shop.filter(Command, Whole);
  if (!Output)
    return std::nullopt;
  Case Next{Whole.Shape};
  Next.setInput(std::move(*Output), !Ahead.ends_in_ir());
  return Next;
}

/// For a request that had -run-pass.
static std::optional<Case> narrowList(Workshop &Shop, const Case &Whole,
                                      const v1::Finding &At) {
  std::vector<std::string> Names = absl::StrSplit(Whole.Shape.run_pass(), ',');
  int Earlier = static_cast<int>(At.occurrence());
  auto Guilty = std::ranges::find_if(Names, [&](const std::string &Name) {
    return Name == At.pass() && --Earlier <= 0;
  });
  if (Guilty == Names.end())
    return std::nullopt;
  for (size_t Start : startsBefore(Guilty - Names.begin())) {
    auto First = Names.begin() + static_cast<ptrdiff_t>(Start);
    v1::Reproducer Ahead = Whole.Shape;
    Ahead.set_run_pass(absl::StrJoin(Names.begin(), First, ","));
    std::optional<Case> Next = Start ? advance(Shop, Whole, Ahead) : Whole;
    if (!Next)
      continue;
    Next->Shape.set_run_pass(absl::StrJoin(First, Guilty + 1, ","));
    Next->Shape.set_form(First == Guilty ? v1::Reproducer::FORM_ALONE
                         : Start         ? v1::Reproducer::FORM_EARLIER
                                         : v1::Reproducer::FORM_WHOLE);
    if (Shop.replays(*Next))
      return Next;
  }
  return std::nullopt;
}

/// The ways to run \p Ready from gap \p Start through the guilty pass, the
/// shortest first.
static std::vector<Case> ranges(const Schedule &Passes, const Case &Ready,
                                size_t Start, size_t Guilty,
                                const v1::Finding &At) {
  std::vector<Case> Ways;
  if (Start == Guilty && Passes.isNamed(Guilty) && Ready.isMachineIR()) {
    Case &Alone = Ways.emplace_back(Case{{}, Ready.Input});
    *Alone.Shape.mutable_input() = Ready.Shape.input();
    Alone.Shape.set_run_pass(At.pass());
    Alone.Shape.set_form(v1::Reproducer::FORM_ALONE);
  }

  Case Open = Ready;
  if (Start > 0) {
    Passes.startAt(Start, Open.Shape);
    Open.Shape.set_form(v1::Reproducer::FORM_EARLIER);
  }
  Case Closed = Open;
  for (size_t End = Guilty + 1; End <= Passes.size(); ++End)
    if (Passes.stopAt(End, Closed.Shape, /*PrefersNext=*/false)) {
      if (Start == Guilty && End == Guilty + 1)
        Closed.Shape.set_form(v1::Reproducer::FORM_ALONE);
      Ways.push_back(Closed);
      break;
    }
  // It may take a later pass, such as llc's own verifier, to show the damage.
  if (Start > 0)
    Ways.push_back(Open);
  return Ways;
}

Narrowed narrowLlc(Workshop &Shop, const Case &Whole, const v1::Finding &At) {
  // Other passes, and a new start, would change the code too.
  if (At.kind() == v1::FINDING_KIND_MISCOMPILE)
    return std::nullopt;
  if (!Whole.Shape.run_pass().empty())
    return narrowList(Shop, Whole, At);
  v1::Inquiry Asked;
  Asked.set_list_passes(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, Shop.ask(Whole, Asked));
  Schedule Passes(Listed.Report);
  std::optional<size_t> Guilty = Passes.find(At);
  if (!Guilty)
    return std::nullopt;

  // Instruction selection starts from IR, which always replays.
  std::vector<size_t> Starts = startsBefore(*Guilty);
  size_t Selection = *Guilty;
  while (Selection > 0 && !Passes.isInIR(Selection))
    --Selection;
  if (!std::ranges::count(Starts, Selection))
    Starts.push_back(Selection);
  std::ranges::sort(Starts, std::greater());

  for (size_t Start : Starts) {
    v1::Reproducer Ahead = Whole.Shape;
    if (Start > 0 && !Passes.stopAt(Start, Ahead, /*PrefersNext=*/true))
      continue;
    if (std::optional<Case> Ready = Start ? advance(Shop, Whole, Ahead) : Whole)
      for (const Case &Next : ranges(Passes, *Ready, Start, *Guilty, At))
        if (Shop.replays(Next))
          return Next;
  }
  return std::nullopt;
}

} // namespace passblame
