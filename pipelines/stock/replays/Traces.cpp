#include "pipelines/stock/replays/Traces.h"

#include "pipelines/stock/text/Code.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

namespace passblame {

namespace {

class Tracer {
public:
  /// Without \p Functions, it follows all.
  Tracer(const v1::RunSpec &Spec, std::set<std::string> Functions)
      : Spec(Spec), Functions(std::move(Functions)) {}

  void read(const Log &Seen, const Dump &Next) {
    // Most passes change nothing, and reading takes longer than comparing.
    if (Next.Text != LastText) {
      LastText = Next.Text;
      IsMachineCode = contains(LastText, "# Machine code for function");
      LastRead = IsMachineCode ? readMachineCode(LastText) : readIR(LastText);
    }
    unsigned Author = Next.IsBefore ? 0 : findAuthor(Seen, Next);
    if (LastRead.empty() && Author && contains(LastText, "; Loop:"))
      return addLoop(Seen, Author);

    for (const auto &[Name, Now] : LastRead)
      update(Seen, Name, Now, Author);
    // A whole module also shows which functions are gone.
    if (LastRead.contains(""))
      for (auto &[Name, Known] : All)
        if (!LastRead.contains(Name))
          update(Seen, Name, {}, Author);
  }

  /// \p Result has the hashes of the output.
  void finish(const Compilation &Run, v1::RunResult &Result) {
    // A difference that shows only in the output may be one of spelling, which
    // the assembly printer must not be blamed for.
    for (const auto &[Name, Hash] : Result.output_hashes())
      if (isFollowed(Name))
        addFingerprint(Run.Seen, Name, Hash, /*Author=*/0);
    for (auto &[Name, Known] : All) {
      Known.Steps.mutable_references()->Assign(Known.References.begin(),
                                               Known.References.end());
      if (Spec.record().traces())
        (*Result.mutable_traces())[Name] = std::move(Known.Steps);
    }
    for (auto &[Place, Taken] : Snapshots)
      if (Place.second > 0 && Place.second <= Run.Seen.count()) {
        *Taken.mutable_site() = Run.site(Place.second);
        *Result.add_snapshots() = std::move(Taken);
      }
  }

private:
  struct History {
    v1::Trace Steps;
    std::set<std::string> References;
    uint64_t Hash = 0;
    /// The last execution before its last dump.
    unsigned SeenAt = 0;
    bool IsMachineCode = false;
  };

  bool isFollowed(const std::string &Name) const {
    return Functions.empty() || Functions.contains(Name);
  }

  static bool canTouch(const Execution &Pass, const std::string &Name) {
    return Pass.Reach == v1::REACH_MODULE || *Pass.Function == Name;
  }

  /// The execution that a dump follows. Zero if that has run other passes.
  static unsigned findAuthor(const Log &Seen, const Dump &After) {
    for (unsigned Number = Seen.count(); Number > 0; --Number) {
      const Execution &Each = Seen.at(Number);
      if (After.isOf(Each))
        return Number;
      if (!Seen.Names.find(Each.Stage, *Each.Label).is_analysis())
        break;
    }
    return 0;
  }

  /// The code generator has passes that LLVM prints no dump for. Returns those
  /// since the last dump that could have changed the function.
  static std::vector<unsigned> unseenPasses(const Log &Seen,
                                            const std::string &Name,
                                            unsigned Since,
                                            bool OnlyIfReported) {
    std::vector<unsigned> Numbers;
    for (unsigned Number = Since + 1; Number <= Seen.count(); ++Number)
      if (const Execution &Each = Seen.at(Number);
          Each.Stage == v1::TOOL_LLC && canTouch(Each, Name) &&
          (OnlyIfReported
               ? Each.ReportsChange
               : !Seen.Names.find(Each.Stage, *Each.Label).is_analysis()))
        Numbers.push_back(Number);
    return Numbers;
  }

  /// Zero unless there is just one suspect.
  static unsigned findUnseenAuthor(const Log &Seen, const std::string &Name,
                                   unsigned Since) {
    for (bool OnlyIfReported : {false, true})
      if (std::vector Suspects =
              unseenPasses(Seen, Name, Since, OnlyIfReported);
          Suspects.size() == 1)
        return Suspects[0];
    return 0;
  }

  void update(const Log &Seen, const std::string &Name, const Code &Now,
              unsigned Author) {
    if (!isFollowed(Name))
      return;
    History &Known = All[Name];
    // Module passes print the IR even after instruction selection.
    if (Known.IsMachineCode && !IsMachineCode)
      return;
    bool HasChanged = Now.Hash != Known.Hash;
    if (!Author && HasChanged && Known.Hash)
      Author = findUnseenAuthor(Seen, Name, Known.SeenAt);
    Known.SeenAt = Seen.count();
    Known.IsMachineCode = IsMachineCode;
    if (HasChanged)
      Known.References.insert(Now.References.begin(), Now.References.end());
    if (HasChanged || (Author && canTouch(Seen.at(Author), Name)))
      addStep(Seen, Name, Now, Author);
  }

  /// Only the loop is printed. The next dump of the function shows the rest.
  void addLoop(const Log &Seen, unsigned Author) {
    const std::string &Name = *Seen.at(Author).Function;
    if (!isFollowed(Name))
      return;
    Code Loop = readBlocks(LastText);
    Loop.Hash ^= All[Name].Hash * 31;
    All[Name].SeenAt = Seen.count();
    addStep(Seen, Name, Loop, Author);
  }

  void addStep(const Log &Seen, const std::string &Name, const Code &Now,
               unsigned Author) {
    addFingerprint(Seen, Name, Now.Hash, Author);
    for (const v1::Point &Wanted : Spec.record().snapshots())
      if (Wanted.function() == Name &&
          (Author ? Author : Seen.count() + 1) <= Wanted.execution()) {
        v1::Snapshot &Taken = Snapshots[{Name, Wanted.execution()}];
        *Taken.mutable_point() = Wanted;
        Taken.mutable_listing()->set_text(escapeIfBinary(Now.Text));
        Taken.set_fingerprint(Now.Hash);
      }
  }

  /// Without an \p Author, no pass can be blamed for the step.
  void addFingerprint(const Log &Seen, const std::string &Name, uint64_t Hash,
                      unsigned Author) {
    v1::Trace &Steps = All[Name].Steps;
    All[Name].Hash = Hash;
    int Last = Steps.executions_size() - 1;
    if (Author && Last >= 0 && Steps.executions(Last) == Author &&
        Steps.reaches(Last) != v1::REACH_UNKNOWN)
      return Steps.set_fingerprints(Last, Hash);
    Steps.add_fingerprints(Hash);
    Steps.add_executions(Author ? Author : Seen.count());
    Steps.add_passes(Author ? hashOf(*Seen.at(Author).Label) : 0);
    if (!Author)
      Steps.add_reaches(v1::REACH_UNKNOWN);
    else if (canTouch(Seen.at(Author), Name))
      Steps.add_reaches(Seen.at(Author).Reach);
    else
      Steps.add_reaches(v1::REACH_CALL_GRAPH);
  }

  const v1::RunSpec &Spec;
  const std::set<std::string> Functions;
  std::map<std::string, History> All;
  std::map<std::pair<std::string, unsigned>, v1::Snapshot> Snapshots;
  std::string LastText;
  CodeMap LastRead;
  bool IsMachineCode = false;
};

} // namespace

v1::RunResult traceFunctions(const Replayer &Replay, const v1::RunSpec &Spec) {
  std::set<std::string> Functions(Spec.record().watched().begin(),
                                  Spec.record().watched().end());
  for (const v1::Point &Wanted : Spec.record().snapshots())
    Functions.insert(Wanted.function());
  Watch How{.WritesText = true,
            .PrintOptions = {"-print-before-all", "-print-after-all"}};
  // This prints after the machine passes that the others leave out.
  How.CodegenOptions = {"-print-changed=quiet"};

  // A whole module shows the most, but it is printed hundreds of times for each
  // function. Both twins have to be traced alike, so the plain one decides.
  constexpr size_t Budget = 200'000;
  std::string Module = Replay.Forms.text(v1::TWIN_PLAIN);
  size_t Size = Module.empty() ? Budget : Module.size();
  if (Size * std::max<size_t>(splitFunctions(Module).size(), 1) < Budget)
    Functions.clear();
  else if (Functions.size() > 1)
    Functions.erase("");
  if (Size * Functions.size() < Budget)
    How.PrintOptions.emplace_back("-print-module-scope");
  Words Filter = onlyFunctions(Functions);
  // A function that cannot be named gets no dumps, and so no pass is blamed.
  if (Filter.empty() && !Functions.empty())
    Filter = {"-filter-print-funcs=passblame.none"};
  append(How.PrintOptions, Filter);

  Tracer Following(Spec, Functions);
  How.OnDump = [&](const Log &Seen, const Dump &Next) {
    Following.read(Seen, Next);
  };
  std::unique_ptr<Compilation> Run = Replay.compile(How);
  if (!Run->succeeded())
    return Run->explain();
  v1::RunResult Result = resultOf(*Run, Spec.record());
  Following.finish(*Run, Result);
  return Result;
}

} // namespace passblame
