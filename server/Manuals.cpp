#include "server/Manuals.h"

#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace passblame {

using Words = std::vector<std::string>;
using namespace fmt::literals;

/// A subcommand without a name is only a group of options.
static std::vector<const CLI::App *> commandsOf(const CLI::App &Program) {
  return Program.get_subcommands(
      [](const CLI::App *Each) { return !Each->get_name().empty(); });
}

/// An option without a group is hidden.
static std::vector<const CLI::Option *> optionsOf(const CLI::App &Command) {
  std::vector<const CLI::Option *> All;
  std::vector<const CLI::App *> Owners = Command.get_subcommands(
      [](const CLI::App *Each) { return Each->get_name().empty(); });
  Owners.insert(Owners.begin(), &Command);
  for (const CLI::App *Owner : Owners)
    for (const CLI::Option *Option : Owner->get_options())
      if (!Option->get_group().empty() && !std::ranges::count(All, Option) &&
          (Owner == &Command || Option != Owner->get_help_ptr()))
        All.push_back(Option);
  return All;
}

static Words flagsOf(const CLI::Option &Option) {
  Words Flags;
  for (const std::string &Name : Option.get_snames())
    Flags.push_back("-" + Name);
  for (const std::string &Name : Option.get_lnames())
    Flags.push_back("--" + Name);
  return Flags;
}

static bool takesValue(const CLI::Option &Option) {
  return Option.get_items_expected_max() > 0;
}

/// CLI11 tells them only in the name of the type, as in TEXT:{text,json}.
static std::string choicesOf(const CLI::Option &Option) {
  std::string Type = Option.get_type_name();
  return absl::StrReplaceAll(std::string(before(after(Type, "{"), "}")),
                             {{",", " "}});
}

static std::string roff(const std::string &Text) {
  return "\\&" + absl::StrReplaceAll(Text, {{"\\", "\\e"},
                                            {"-", "\\-"},
                                            {"'", "\\(aq"},
                                            {"`", "\\(ga"},
                                            {"~", "\\(ti"},
                                            {"\n", "\n\\&"}});
}

/// Leaves out the options that \p Program has too, with the same type.
static std::string describeOptions(const CLI::App &Command,
                                   const CLI::App *Program) {
  std::string Text;
  for (const CLI::Option *Option : optionsOf(Command)) {
    const CLI::Option *Common =
        Program ? Program->get_option_no_throw(Option->get_name()) : nullptr;
    std::string Type = Option->get_type_name();
    if (Common && Common->get_type_name() == Type)
      continue;
    std::string Value(before(Type, ":"));
    if (std::string Choices = choicesOf(*Option); !Choices.empty())
      Value = absl::StrReplaceAll(Choices, {{" ", "|"}});
    if (Option->get_positional())
      Value = Option->get_name();
    std::string Default = Option->get_default_str();
    Text += fmt::format(
        ".TP\n\\fB{}\\fR {}\n{}\n", roff(join(flagsOf(*Option))),
        roff(takesValue(*Option) ? Value : ""),
        roff(Option->get_description() +
             (Default.empty() ? "" : " (default: " + Default + ")")));
  }
  if (std::string Footer = Command.get_footer(); !Footer.empty())
    Text += fmt::format(".PP\n.nf\n{}\n.fi\n", roff(Footer));
  return Text;
}

static std::string manPage(const CLI::App &Program) {
  const std::string &Name = Program.get_name();
  std::vector<const CLI::App *> Commands = commandsOf(Program);
  std::string Text = fmt::format(
      ".TH {0} 1 \"\" \"passblame " PASSBLAME_VERSION "\"\n"
      ".SH NAME\n{1} \\- {2}\n"
      ".SH SYNOPSIS\n.B {1}\n{3}[OPTIONS]\n"
      ".SH OPTIONS\n{4}{5}",
      absl::AsciiStrToUpper(Name), Name, roff(Program.get_description()),
      Commands.empty() ? "" : "COMMAND ", describeOptions(Program, nullptr),
      Commands.empty() ? "" : ".SH COMMANDS\n");
  for (const CLI::App *Command : Commands)
    Text += fmt::format(".SS {}\n{}.\n{}", Command->get_name(),
                        roff(Command->get_description()),
                        describeOptions(*Command, &Program));
  return Text + ".SH SEE ALSO\nThe manual is in share/doc/passblame, beside "
                "the folder of this program.\n";
}

/// Returns the lines of a `case` on "COMMAND PREVIOUS_WORD".
static std::string bashCases(const CLI::App &Command, const std::string &Name) {
  std::string Text;
  Words All;
  for (const CLI::Option *Option : optionsOf(Command))
    for (const std::string &Flag : flagsOf(*Option)) {
      All.push_back(Flag);
      if (takesValue(*Option))
        Text += fmt::format("    '{} {}') choices='{}' ;;\n", Name, Flag,
                            choicesOf(*Option));
    }
  Words Commands;
  for (const CLI::App *Each : commandsOf(Command))
    Commands.push_back(Each->get_name());
  return Text + fmt::format("    '{} '*) flags='{}' choices='{}' ;;\n", Name,
                            join(All, " "), join(Commands, " "));
}

static std::string bashCompletion(const CLI::App &Program) {
  std::string Cases = bashCases(Program, "");
  Words Names{"''"};
  for (const CLI::App *Command : commandsOf(Program)) {
    Cases += bashCases(*Command, Command->get_name());
    Names.push_back(Command->get_name());
  }
  return fmt::format(R"sh(_{name}() {{
  local word command='' flags='' choices=''
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in
      --) return ;;
      {names}) command=${{command:-$word}} ;;
    esac
  done
  case "$command $3" in
{cases}  esac
  [[ $2 != -* ]] || choices=$flags
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$2")
}}
complete -o default -F _{name} {name}
)sh",
                     "name"_a = Program.get_name(),
                     "names"_a = join(Names, "|"), "cases"_a = Cases);
}

static std::string zshArguments(const CLI::App &Command) {
  std::string Text = "_arguments -S";
  for (const CLI::Option *Option : optionsOf(Command)) {
    std::string Help = absl::StrReplaceAll(
        Option->get_description(), {{"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
    std::string Choices = choicesOf(*Option), Value;
    if (takesValue(*Option))
      Value = Choices.empty() ? ":value:_files" : ":value:(" + Choices + ")";
    for (const std::string &Flag : flagsOf(*Option))
      Text +=
          " \\\n    " + shellQuote(fmt::format("*{}[{}]{}", Flag, Help, Value));
  }
  return Text;
}

static std::string zshCompletion(const CLI::App &Program) {
  std::string Cases, Commands;
  for (const CLI::App *Command : commandsOf(Program)) {
    Cases +=
        fmt::format("  {}) shift words; ((CURRENT--)); {} '*:file:_files' ;;\n",
                    Command->get_name(), zshArguments(*Command));
    Commands += " " + Command->get_name();
  }
  return fmt::format("#compdef {}\ncase ${{words[CURRENT > 2 ? 2 : 1]}} in\n"
                     "{}  *) {} '1:command:({})' ;;\nesac\n",
                     Program.get_name(), Cases, zshArguments(Program),
                     Commands);
}

/// Inside single quotes, fish reads backslashes too.
static std::string fishQuote(const std::string &Text) {
  return "'" + absl::StrReplaceAll(Text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
}

static std::string fishOptions(const CLI::App &Command,
                               const std::string &Start) {
  std::string Text;
  for (const CLI::Option *Option : optionsOf(Command)) {
    if (Option->get_positional())
      continue;
    Text += Start;
    for (const std::string &Name : Option->get_snames())
      Text += " -s " + Name;
    for (const std::string &Name : Option->get_lnames())
      Text += " -l " + Name;
    if (std::string Choices = choicesOf(*Option); takesValue(*Option))
      Text += Choices.empty() ? " -r" : " -x -a " + fishQuote(Choices);
    Text += " -d " + fishQuote(Option->get_description()) + "\n";
  }
  return Text;
}

static std::string fishCompletion(const CLI::App &Program) {
  std::string Start = "complete -c " + Program.get_name();
  if (commandsOf(Program).empty())
    return fishOptions(Program, Start);
  std::string AtFirst = Start + " -n __fish_use_subcommand";
  std::string Text = fishOptions(Program, AtFirst);
  for (const CLI::App *Command : commandsOf(Program))
    Text += fmt::format("{} -f -a {} -d {}\n", AtFirst, Command->get_name(),
                        fishQuote(Command->get_description())) +
            fishOptions(*Command,
                        fmt::format("{} -n '__fish_seen_subcommand_from {}'",
                                    Start, Command->get_name()));
  return Text;
}

void keepFootersAsTheyAre(CLI::App &Program) {
  // An older CLI11 wraps nothing, and has no such setting.
  [](auto &Formatter) {
    if constexpr (requires { Formatter.enable_footer_formatting(false); })
      Formatter.enable_footer_formatting(false);
  }(*Program.get_formatter());
}

void addGenerateOption(CLI::App &Program) {
  static const std::map<std::string, std::string (*)(const CLI::App &)> Writers{
      {"man", manPage},
      {"bash", bashCompletion},
      {"zsh", zshCompletion},
      {"fish", fishCompletion}};
  auto Print = [&Program](const std::string &Kind) {
    fmt::print("{}", Writers.at(Kind)(Program));
    throw CLI::Success();
  };
  Program
      .add_option_function<std::string>(
          "--generate", Print, "Print the man page, or a shell's completions")
      ->check(CLI::IsMember(Writers))
      ->configurable(false);
}

} // namespace passblame
