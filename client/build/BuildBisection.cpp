#include "client/build/BuildBisection.h"

#include "client/base/Files.h"
#include "client/build/BuildTree.h"
#include "client/inputs/BuildSteps.h"
#include "client/inputs/ClangCommand.h"
#include "client/launch/Variants.h"
#include "client/searches/Bisect.h"
#include "support/text/Views.h"

#include <fmt/format.h>
#include <numeric>

namespace passblame {

namespace fs = std::filesystem;

/// The steps that are optimised, by their indexes.
using Chosen = std::set<unsigned>;

static std::string nameOf(const v1::Step &Step) {
  return fs::proximate(pathOf(Step));
}

namespace {

class BuildBisection {
public:
  BuildBisection(BuildTree &Tree, const std::string &Test,
                 const InputContext &Context)
      : Tree(Tree), Steps(Tree.steps()), Test(Test), Context(Context) {}

  absl::StatusOr<std::vector<v1::Job>> run() {
    RETURN_IF_ERROR(checkEnds());
    ASSIGN_OR_RETURN(Chosen Needed, findFiles());
    // A link is searched with all that it was found with.
    Chosen Guilty = Needed;
    if (Steps[*Needed.rbegin()].kind() == v1::Step::KIND_LINK)
      Guilty = {*Needed.rbegin()};

    std::vector<v1::RecordRequest> Found;
    for (unsigned Index : Guilty) {
      absl::StatusOr<v1::RecordRequest> Pass = findPass(Index, Needed);
      if (!Pass.ok())
        return withoutPass(Index, Needed, Pass.status());
      Found.push_back(*std::move(Pass));
    }
    std::vector<v1::Job> Jobs;
    for (v1::RecordRequest &Each : Found) {
      addNotes(*Each.mutable_report(), Guilty);
      ASSIGN_OR_RETURN(Jobs.emplace_back(), Context.Service.record(Each));
    }
    return Jobs;
  }

private:
  /// About what the search among the passes of a file takes.
  static constexpr unsigned StepsInFile = 10;

  BuildTree::Mix mixOf(const Chosen &Optimize) const {
    BuildTree::Mix Mix(Steps.size(), Unoptimized);
    for (unsigned Index : Optimize)
      Mix[Index] = Optimized;
    return Mix;
  }

  static Chosen withFirst(unsigned Count, Chosen Others = {}) {
    for (unsigned Index = 0; Index < Count; ++Index)
      Others.insert(Index);
    return Others;
  }

  /// Zero \p StepsLeft confirms.
  absl::StatusOr<Outcome> test(const Chosen &Optimize, unsigned StepsLeft) {
    TestStep Step{fmt::format("with {} of {} files optimised", Optimize.size(),
                              Steps.size()),
                  StepsLeft ? StepsLeft + StepsInFile : 0};
    ASSIGN_OR_RETURN(Last, Tree.test(mixOf(Optimize), Step));
    return outcomeOf(Last, Step);
  }

  static absl::Status flaky(const Chosen &Optimize) {
    return absl::UnknownError(
        fmt::format("the test is flaky: it gave different results on one "
                    "build, with {} optimised",
                    count(Optimize.size(), "file", "files")));
  }

  absl::Status expect(const Chosen &Optimize, Outcome Expected,
                      const std::string &Else) {
    ASSIGN_OR_RETURN(Outcome Result,
                     test(Optimize, std::bit_width(Steps.size()) + 1));
    if (Result == Expected)
      return absl::OkStatus();
    // If the test is flaky here, that is the more useful thing to report.
    constexpr int Repeats = 3;
    for (int Run = 0; Run < Repeats; ++Run) {
      ASSIGN_OR_RETURN(Outcome Again, test(Optimize, 0));
      if (Again != Result)
        return flaky(Optimize);
    }
    const char *Verb = Result == Outcome::Skip   ? "cannot be run"
                       : Result == Outcome::Good ? "passes"
                                                 : "fails even";
    return absl::UnknownError(
        fmt::format("the test {} {}. {}", Verb, Else, describeResult(Last)));
  }

  absl::Status checkEnds() {
    RETURN_IF_ERROR(
        expect(withFirst(Steps.size()), Outcome::Bad,
               "on the build as it is, so there is nothing to bisect"));
    absl::Status AtStart = expect({}, Outcome::Good,
                                  "with every optional pass skipped in the " +
                                      count(Steps.size(), "file", "files") +
                                      " that the build has compiled");
    if (AtStart.ok())
      return AtStart;
    return absl::UnknownError(std::string(AtStart.message()) + "\n" +
                              adviceAtStart());
  }

  /// What may keep the test from passing with no file optimised.
  std::string adviceAtStart() const {
    if (Last.Status == 126 || Last.Status == 127)
      return "That is the status of a command that cannot be started; check "
             "--test.";
    if (Last.Status == 125)
      return "A bisection needs a program that builds and runs without "
             "optimisation.";
    if (Tree.stuckSteps())
      return fmt::format("The build did not rebuild {} of those; give --build "
                         "a command that builds everything, such as make -B.",
                         Tree.stuckSteps());
    Chosen StillOptimized;
    for (unsigned Index = 0; Index < Steps.size(); ++Index)
      if (fs::exists(Tree.journal().fileOf(Steps[Index], NeedsPassesSuffix)))
        StillOptimized.insert(Index);
    if (!StillOptimized.empty())
      return "These files compile only with optimisation, so they stayed "
             "optimised and may be the cause: " +
             namesOf(StillOptimized) + ".";
    return "If the program has more files, start from a clean tree.";
  }

  /// The test fails with \p Needed and the first \p Count steps optimised, and
  /// passes with \p Needed alone. Returns the last of those steps that it
  /// needs.
  absl::StatusOr<unsigned> findLastNeeded(const Chosen &Needed,
                                          unsigned Count) {
    std::vector<unsigned> Counts(Count);
    std::iota(Counts.begin(), Counts.end(), 0);
    auto TestFirst = [&](unsigned First, unsigned StepsLeft) {
      return test(withFirst(First, Needed), StepsLeft);
    };
    ASSIGN_OR_RETURN(Bounds Known,
                     searchBetween({0, Count}, Counts, TestFirst));
    if (Known.Bad - Known.Good == 1)
      return Known.Good;
    return absl::UnknownError(
        fmt::format("the test had to be skipped between {} and {}, so any of "
                    "those {} files may be the cause. {}",
                    nameOf(Steps[Known.Good]), nameOf(Steps[Known.Bad - 1]),
                    Known.Bad - Known.Good, describeResult(Last)));
  }

  /// Returns steps whose optimisation fails the test, and of which each is
  /// needed.
  absl::StatusOr<Chosen> findFiles() {
    constexpr size_t MaxFiles = 4;
    Chosen Needed;
    for (unsigned Count = Steps.size();
         Count > 0 && Needed.size() < MaxFiles;) {
      ASSIGN_OR_RETURN(Count, findLastNeeded(Needed, Count));
      // Links come last, so all files before it pass the test without its
      // passes.
      if (Steps[Count].kind() == v1::Step::KIND_LINK)
        return withFirst(Count + 1);
      Needed.insert(Count);
      ASSIGN_OR_RETURN(Outcome Alone, test(Needed, 1));
      if (Alone == Outcome::Bad)
        return Needed;
    }
    RETURN_IF_ERROR(confirm({}, withFirst(Steps.size())));
    return absl::UnknownError(fmt::format("the test fails only if more than {} "
                                          "files are optimised together, among "
                                          "them {}",
                                          Needed.size(), namesOf(Needed)));
  }

  absl::Status confirm(const Chosen &Good, const Chosen &Bad) {
    auto TestSide = [&](Outcome Side) {
      return test(Side == Outcome::Good ? Good : Bad, 0);
    };
    ASSIGN_OR_RETURN(std::optional<Outcome> Flaky, findFlakySide(TestSide));
    return Flaky ? flaky(Flaky == Outcome::Good ? Good : Bad)
                 : absl::OkStatus();
  }

  /// The search among passes confirms the file too, but only if it gets that
  /// far.
  absl::Status withoutPass(unsigned Index, const Chosen &Needed,
                           const absl::Status &Why) {
    Chosen Others = Needed;
    Others.erase(Index);
    RETURN_IF_ERROR(confirm(Others, Needed));
    return absl::UnknownError(fmt::format(
        "the test fails when {} is optimised, but no pass can be named: {}",
        nameOf(Steps[Index]), std::string(Why.message())));
  }

  /// The tree has to hold the sources, or the objects, that \p Mix gives.
  absl::StatusOr<v1::Request> requestFor(const v1::Step &Step,
                                         const BuildTree::Mix &Mix) {
    RETURN_IF_ERROR(Tree.build(Mix, "building").status());
    InputContext WithOutput = Context;
    WithOutput.ComparesReplay = false;
    WithOutput.Template.set_keep_output(true);
    ASSIGN_OR_RETURN(
        std::vector<Draft> All,
        Step.kind() == v1::Step::KIND_LINK
            ? LinkCommand.Read({.Command = commandOf(Step)}, WithOutput)
            : readClangInput({commandOf(Step)}, WithOutput));
    All[0].Title = nameOf(Step);
    return Uploader(Context.Service).prepare(All[0], Context.Template);
  }

  absl::StatusOr<v1::RecordRequest> findPass(unsigned Index,
                                             const Chosen &Needed) {
    BuildTree::Mix Mix = mixOf(Needed);
    ASSIGN_OR_RETURN(v1::Request Request, requestFor(Steps[Index], Mix));
    auto Run = [&](const std::string &File,
                   TestStep Step) -> absl::StatusOr<ProcessResult> {
      ASSIGN_OR_RETURN(Mix[Index], Tree.addVariant(Index, File));
      Step.Place = nameOf(Steps[Index]) + " " + Step.Place;
      return Tree.test(Mix, Step);
    };
    ASSIGN_OR_RETURN(v1::RecordRequest Found,
                     bisect(Context.Service, Request, {Test, Run}));
    if (Steps[Index].kind() == v1::Step::KIND_LINK)
      nameSource(Found, Steps[Index]);
    return Found;
  }

  /// Names the source that defines the guilty function, if only one does.
  void nameSource(v1::RecordRequest &Found, const v1::Step &Link) const {
    // ThinLTO adds a suffix to a local function that it exports.
    std::string Name(before(Found.report().findings(0).function(), ".llvm."));
    fs::path Lister = fs::canonical(Link.words(0)).replace_filename("llvm-nm");
    std::vector<std::string> Sources;
    for (const v1::Step &Step : Steps) {
      fs::path Object = keptOutput(Tree.journal(), Step, Optimized);
      if (!Name.empty() && contains(readContent(Object).value_or(""), Name) &&
          std::ranges::count(split(runToEnd(shellJoin({Lister, "--defined-only",
                                                       "-j", Object}))
                                       .Log),
                             Name))
        Sources.push_back(nameOf(Step));
    }
    Found.mutable_report()->add_notes(
        escapeIfBinary("the pass runs in the link of " + nameOf(Link)));
    if (Sources.size() == 1)
      Found.mutable_request()->mutable_module()->set_name(
          escapeIfBinary(Sources[0]));
  }

  std::string namesOf(const Chosen &Some) const {
    std::vector<std::string> Names;
    for (unsigned Index : Some)
      Names.push_back(nameOf(Steps[Index]));
    return join(Names, " and ");
  }

  void addNotes(v1::Report &Report, const Chosen &Guilty) const {
    if (Guilty.size() > 1) {
      Report.mutable_findings(0)->set_guilt(v1::GUILT_CAUSES_OR_EXPOSES);
      Report.add_notes(escapeIfBinary("the test fails only if " +
                                      namesOf(Guilty) +
                                      " are optimised together"));
    }
    Report.add_notes(
        fmt::format("among {}, the test ran {} to search and {} to confirm",
                    count(Steps.size(), "file", "files"),
                    count(Tree.searchRuns(), "time", "times"),
                    count(Tree.confirmingRuns(), "time", "times")));
  }

  BuildTree &Tree;
  const std::vector<v1::Step> &Steps;
  const std::string &Test;
  const InputContext &Context;
  ProcessResult Last;
};

} // namespace

absl::StatusOr<std::vector<v1::Job>> bisectBuild(const std::string &Build,
                                                 const std::string &Test,
                                                 const InputContext &Context) {
  BuildTree Tree(Build, Test);
  absl::StatusOr<std::vector<v1::Job>> Jobs;
  if (absl::Status Learnt = Tree.learn(); Learnt.ok())
    Jobs = BuildBisection(Tree, Test, Context).run();
  else
    Jobs = Learnt;
  if (absl::Status Restored = Tree.finish(); !Restored.ok())
    StatusLine().say("warning: the tree has to be built again, because " +
                     std::string(Restored.message()));
  return Jobs;
}

} // namespace passblame
