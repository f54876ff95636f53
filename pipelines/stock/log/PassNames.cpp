#include "pipelines/stock/log/PassNames.h"

#include "pipelines/stock/preload/Preload.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <span>

namespace passblame {

static constexpr std::pair<std::string_view, std::string_view> Known[] = {
#define PASS(Label, Name) {Label, Name},
#include "pipelines/stock/log/PassNames.def"
#undef PASS
};

static bool isPrinter(std::string_view Label) {
  return Label == "MachineFunction Printer" ||
         (Label.starts_with("Print ") && Label.ends_with(" IR"));
}

static bool isManager(std::string_view Label) {
  return Label.ends_with("Pass Manager");
}

bool isScaffolding(std::string_view Label) {
  return isPrinter(Label) || isManager(Label) ||
         isAnyOf(Label, {"Module Verifier", "Verify generated machine code",
                         "Free MachineFunction", "MIR Printing Pass"}) ||
         std::ranges::count(preload::Uncounted, Label);
}

namespace {

/// The passes from one printer to the next. The first is the one that the
/// printer is for. Analyses and passes without a name follow it.
struct Stretch {
  std::string_view Printer;
  std::vector<std::string_view> Labels, Names;
};

} // namespace

/// A printer is in both lists only if the compiler has registered it. opt and
/// llc register those of IR, and clang does not. Empty if it is not in both.
static std::string_view nameOfPrinter(std::string_view Label,
                                      std::span<const std::string_view> Names) {
  for (auto [Printer, Name] :
       {std::pair<std::string_view, std::string_view>{"Print Module IR",
                                                      "print-module"},
        {"Print Function IR", "print-function"},
        {"MachineFunction Printer", "machineinstr-printer"}})
    if (Label == Printer && std::ranges::count(Names, Name))
      return Name;
  return "";
}

static std::vector<Stretch>
splitAtPrinters(std::string_view Arguments,
                const std::vector<std::string> &Structure) {
  const std::vector<std::string_view> Names = split(Arguments, " -");
  std::vector<Stretch> All(1);
  for (const std::string &Line : Structure) {
    std::string_view Label = trimmed(Line);
    if (std::string_view Printer = nameOfPrinter(Label, Names);
        !Printer.empty())
      All.push_back({Printer});
    else if (!isPrinter(Label) && !isManager(Label) &&
             !Label.starts_with("Unnamed pass"))
      All.back().Labels.push_back(Label);
  }
  auto Current = All.begin();
  for (std::string_view Name : Names)
    if (Current + 1 != All.end() && Name == Current[1].Printer)
      ++Current;
    else
      Current->Names.push_back(Name);
  // No name is better than a wrong one.
  bool AreLinedUp = Current + 1 == All.end() &&
                    std::ranges::all_of(All, [](const Stretch &Each) {
                      return Each.Names.size() <= Each.Labels.size();
                    });
  for (Stretch &Each : All)
    if (!AreLinedUp)
      Each.Names.clear();
  return All;
}

Schedule readSchedule(std::string_view Arguments,
                      const std::vector<std::string> &Structure) {
  Schedule Read;
  for (size_t I = 1; I < Structure.size(); ++I)
    if (isPrinter(trimmed(Structure[I - 1])))
      Read.Printed.insert(escapeIfBinary(std::string(trimmed(Structure[I]))));

  bool IsOnMachineCode = false;
  for (const Stretch &Each : splitAtPrinters(Arguments, Structure)) {
    IsOnMachineCode |= Each.Printer == "machineinstr-printer";
    bool AllHaveNames = Each.Labels.size() == Each.Names.size();
    for (size_t I = 0; I < Each.Labels.size(); ++I) {
      bool FollowsPrinter = I == 0 && !Each.Printer.empty();
      v1::ListedPass &Pass = Read.Passes.emplace_back();
      Pass.set_stage(v1::TOOL_LLC);
      Pass.set_pass_label(escapeIfBinary(std::string(Each.Labels[I])));
      if (AllHaveNames || (FollowsPrinter && !Each.Names.empty()))
        Pass.set_pass(escapeIfBinary(std::string(Each.Names[I])));
      // Instruction selection may have neither a name nor a printer.
      IsOnMachineCode |= contains(Each.Labels[I], "Instruction Selection");
      Pass.set_on_machine_code(IsOnMachineCode);
      // Each other pass that has a name also has a printer.
      Pass.set_is_analysis(!Pass.pass().empty() &&
                           !Read.Printed.contains(Pass.pass_label()));
    }
  }
  return Read;
}

void PassNames::learnOptimizerPass(std::string_view Label,
                                   std::string_view Name) {
  if (Label != Name && !Optimizer.contains(Label))
    Optimizer.emplace(Label, escapeIfBinary(std::string(Name)));
}

void PassNames::learnFromDump(std::string_view Title) {
  Title = before(Title, ") ***");
  size_t Open = Title.rfind(" (");
  auto Known = Codegen.find(std::string(Title.substr(0, Open)));
  if (Open != Title.npos && Known != Codegen.end() &&
      !contains(Title.substr(Open), "***"))
    Known->second.set_pass(escapeIfBinary(std::string(Title.substr(Open + 2))));
}

void PassNames::learn(const Schedule &New) {
  Printed.insert(New.Printed.begin(), New.Printed.end());
  for (const v1::ListedPass &Pass : New.Passes) {
    // A run with other dumps has fewer printers, and tells less.
    auto [Old, IsNew] = Codegen.try_emplace(Pass.pass_label(), Pass);
    if (Old->second.pass().empty() && !Pass.pass().empty()) {
      Old->second.set_pass(Pass.pass());
      Old->second.set_is_analysis(!Printed.contains(Pass.pass_label()));
    }
  }
}

void PassNames::learn(const PassNames &Others) {
  Optimizer.insert(Others.Optimizer.begin(), Others.Optimizer.end());
  Schedule Theirs{.Printed = Others.Printed};
  for (const auto &[Label, Pass] : Others.Codegen)
    Theirs.Passes.push_back(Pass);
  learn(Theirs);
}

bool PassNames::hasIRDumps(v1::Tool Stage, const std::string &Label) const {
  return Stage == v1::TOOL_OPT ||
         (Printed.contains(Label) && !find(Stage, Label).on_machine_code());
}

v1::ListedPass PassNames::find(v1::Tool Stage, const std::string &Label) const {
  if (Stage == v1::TOOL_LLC && Codegen.contains(Label)) {
    v1::ListedPass Pass = Codegen.at(Label);
    // Before LLVM 16, the instruction selectors of all targets share this name.
    if (Pass.pass() == "amdgpu-isel" && !Label.starts_with("AMDGPU"))
      Pass.clear_pass();
    return Pass;
  }
  v1::ListedPass Pass;
  Pass.set_stage(Stage);
  Pass.set_pass_label(Label);
  if (Stage == v1::TOOL_LLC)
    return Pass;
  if (auto Learned = Optimizer.find(Label); Learned != Optimizer.end())
    Pass.set_pass(Learned->second);
  else
    for (auto [Other, Name] : Known)
      if (Other == Label)
        Pass.set_pass(std::string(Name));
  return Pass;
}

std::string PassNames::labelOf(std::string_view Name) {
  for (auto [Label, Other] : Known)
    if (Other == Name)
      return std::string(Label);
  return "";
}

} // namespace passblame
