#include "client/inputs/clang/EarlierCapture.h"

#include "client/base/Files.h"
#include "client/base/Memo.h"
#include "client/base/Output.h"
#include "client/inputs/clang/FrontEnd.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "proto/build.pb.h"
#include "support/Sha256.h"
#include "support/UserFolders.h"
#include "support/process/InstalledTool.h"
#include "support/text/Views.h"

namespace passblame {

namespace fs = std::filesystem;

/// The builds of clang and of all that it loads.
static std::string compilerBuild(const Compilation &Run) {
  static Memo Builds;
  std::string Question =
      Run.Launcher.shell(versionQuestion({Run.Words[0], "--version"}));
  std::string Where =
      Run.Words[0].starts_with('/') ? "" : Run.Launcher.Folder.string();
  return *Builds.get(Where + "\n" + Question, [&] {
    InstalledTool Clang = inspectTool(findProgram(Run.Words[0], Run.Launcher),
                                      Question, Run.Launcher.Folder);
    std::string Ids = Clang.Answer + buildIdOf(Clang.Path);
    for (const std::string &Loaded : Clang.Files)
      Ids += buildIdOf(Loaded);
    return Ids;
  });
}

EarlierCapture::EarlierCapture(const Compilation &Run,
                               const std::string &Scratch,
                               const v1::Request &Template) {
  // The preprocessor does not load the modules that a source imports.
  auto NamesModules = [](const std::string &Word) {
    return startsWithAny(Word, {"-fmodule", "-fprebuilt-module-path"});
  };
  absl::StatusOr<fs::path> Cache = cacheFolder();
  if (!Cache.ok() || std::ranges::any_of(Run.Words, NamesModules))
    return;
  std::vector<fs::path> Inputs = listSources(Run, Scratch, Template);
  if (Inputs.empty())
    return;
  // Such as profiles, plugins and precompiled headers.
  std::error_code Ignored;
  for (const std::string &Word : std::span(Run.Words).subspan(1))
    for (const std::string &Part : {Word, Word.substr(Word.find('=') + 1)})
      if (fs::is_regular_file(Run.Launcher.Folder / Part, Ignored))
        Inputs.push_back(Run.Launcher.Folder / Part);

  Sha256 Hash;
  Hash.add(PASSBLAME_VERSION).add(compilerBuild(Run));
  for (const fs::path &Input : Inputs) {
    absl::StatusOr<std::string> Content = readContent(Input);
    if (!Content.ok())
      return;
    Hash.add(Input.native()).add(Sha256().add(*Content).hex());
  }
  InputsHash = Hash.hex();
  File = *Cache / "compilations" /
         Sha256()
             .add(fs::absolute(Run.Launcher.Folder / ".").native())
             .add(Run.Launcher.shell(shellJoin(Run.Words) + Run.Action))
             .hex();
}

bool EarlierCapture::restore(Draft &Replay, Connection &Service) const {
  v1::Capture Earlier;
  if (File.empty() ||
      !Earlier.ParseFromString(readContent(File).value_or("")) ||
      Earlier.inputs_hash() != InputsHash)
    return false;
  v1::FileList Needed;
  *Needed.add_files() = Earlier.module();
  *Needed.add_files() = Earlier.output();
  absl::StatusOr<v1::FileList> Missing = Service.findMissing(Needed);
  if (!Missing.ok() || !Missing->files().empty())
    return false;

  const std::string &Output = Earlier.output().name();
  Replay.Stored = {{Replay.Module, Earlier.module()},
                   {Output, Earlier.output()}};
  Replay.SideFiles.push_back(Output);
  Replay.Request.mutable_origin()->set_output(Output);
  return true;
}

void EarlierCapture::save(const Draft &Replay) const {
  const std::string &Output = Replay.Request.origin().output();
  if (File.empty() || Output.empty())
    return;
  v1::Capture Now;
  Now.set_inputs_hash(InputsHash);
  Now.mutable_output()->set_name(Output);
  for (auto [Name, Described] : {std::pair{Replay.Module, Now.mutable_module()},
                                 {Output, Now.mutable_output()}}) {
    Described->set_sha256(Sha256().add(Replay.Captured.at(Name)).hex());
    Described->set_size(Replay.Captured.at(Name).size());
  }
  makePrivateFolder(File.parent_path());
  writeOutput(File, Now.SerializeAsString()).IgnoreError();
}

} // namespace passblame
