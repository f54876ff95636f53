#include "pipelines/stock/log/PassNames.h"

#include "pipelines/stock/preload/Preload.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <set>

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

static std::vector<Stretch>
splitAtPrinters(std::string_view Arguments,
                const std::vector<std::string> &Structure) {
  std::vector<Stretch> All(1);
  for (const std::string &Line : Structure) {
    std::string_view Label = trimmed(Line);
    // The other printers have no name, so they are not among the arguments.
    if (isAnyOf(Label, {"Print Module IR", "Print Function IR",
                        "MachineFunction Printer"}))
      All.push_back({Label});
    else if (!isPrinter(Label) && !isManager(Label))
      All.back().Labels.push_back(Label);
  }
  auto Current = All.begin();
  for (std::string_view Name : split(Arguments, " -")) {
    if (!isAnyOf(Name,
                 {"print-module", "print-function", "machineinstr-printer"}))
      Current->Names.push_back(Name);
    else if (++Current == All.end())
      return {};
  }
  return All;
}

Schedule readSchedule(std::string_view Arguments,
                      const std::vector<std::string> &Structure) {
  std::set<std::string_view> Printed;
  for (size_t I = 1; I < Structure.size(); ++I)
    if (isPrinter(trimmed(Structure[I - 1])))
      Printed.insert(trimmed(Structure[I]));

  Schedule Passes;
  bool IsOnMachineCode = false;
  for (const Stretch &Each : splitAtPrinters(Arguments, Structure)) {
    IsOnMachineCode |= Each.Printer == "MachineFunction Printer";
    bool AllHaveNames = Each.Labels.size() == Each.Names.size();
    for (size_t I = 0; I < Each.Labels.size(); ++I) {
      bool HasPrinter = I == 0 && !Each.Printer.empty();
      v1::ListedPass &Pass = Passes.emplace_back();
      Pass.set_stage(v1::TOOL_LLC);
      Pass.set_pass_label(escapeIfBinary(std::string(Each.Labels[I])));
      if (AllHaveNames || (HasPrinter && !Each.Names.empty()))
        Pass.set_pass(escapeIfBinary(std::string(Each.Names[I])));
      Pass.set_on_machine_code(IsOnMachineCode);
      // Each other pass that has a name also has a printer.
      Pass.set_is_analysis(!Pass.pass().empty() &&
                           !Printed.contains(Each.Labels[I]));
    }
  }
  return Passes;
}

void PassNames::learnOptimizerPass(std::string_view Label,
                                   std::string_view Name) {
  if (Label != Name && !Optimizer.contains(Label))
    Optimizer.emplace(Label, escapeIfBinary(std::string(Name)));
}

void PassNames::learn(const Schedule &Passes) {
  for (const v1::ListedPass &Pass : Passes)
    if (v1::ListedPass &Old = Codegen[Pass.pass_label()]; Old.pass().empty())
      Old = Pass;
}

void PassNames::learn(const PassNames &Others) {
  Optimizer.insert(Others.Optimizer.begin(), Others.Optimizer.end());
  for (const auto &[Label, Pass] : Others.Codegen)
    learn(Schedule{Pass});
}

v1::ListedPass PassNames::find(v1::Tool Stage, const std::string &Label) const {
  if (Stage == v1::TOOL_LLC && Codegen.contains(Label))
    return Codegen.at(Label);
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
