#include "pipelines/linked/worker/ToolchainInfo.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

#include <bit>
#include <link.h>

using namespace llvm;

namespace passblame {

static std::string buildId(const dl_phdr_info &Object) {
  for (const auto &Segment : ArrayRef(Object.dlpi_phdr, Object.dlpi_phnum)) {
    if (Segment.p_type != PT_NOTE)
      continue;
    const auto *At =
        std::bit_cast<const char *>(Object.dlpi_addr + Segment.p_vaddr);
    for (const char *End = At + Segment.p_memsz; At < End;) {
      const auto &Note = *reinterpret_cast<const ElfW(Nhdr) *>(At);
      const char *Body = At + sizeof Note + alignTo(Note.n_namesz, 4);
      if (Note.n_type == NT_GNU_BUILD_ID)
        return toHex(StringRef(Body, Note.n_descsz), /*LowerCase=*/true);
      At = Body + alignTo(Note.n_descsz, 4);
    }
  }
  return "";
}

static int addObject(dl_phdr_info *Object, size_t, void *Result) {
  auto &Self = *static_cast<v1::Toolchain *>(Result);
  std::string Path = Object->dlpi_name;
  if (Path.empty())
    Path = sys::fs::getMainExecutable("", nullptr);
  else if (!sys::path::filename(Path).starts_with("libLLVM"))
    return 0;

  std::string Id = buildId(*Object);
  // A developer's LLVM often has no build ID. Use its modification time
  // instead.
  if (sys::fs::file_status Status; Id.empty() && !status(Path, Status))
    Id = utohexstr(Status.getLastModificationTime().time_since_epoch().count());
  Self.mutable_build_id()->append(Self.files().empty() ? Id : "+" + Id);
  Self.add_files(Path);
  return 0;
}

v1::Toolchain describeToolchain() {
  v1::Toolchain Self;
  Self.set_engine(v1::ENGINE_LINKED);
  Self.set_version(LLVM_VERSION_STRING);
  Self.set_bin_dir(PASSBLAME_LLVM_BIN_DIR);
  Self.set_default_triple(sys::getDefaultTargetTriple());
#ifndef NDEBUG
  Self.set_assertions(true);
#endif
  dl_iterate_phdr(addObject, &Self);

  for (const Target &Registered : TargetRegistry::targets())
    Self.add_targets(Registered.getName());
  sort(*Self.mutable_targets());

  std::vector<std::string> Host{sys::getHostCPUName().str()};
  for (const auto &Feature : sys::getHostCPUFeatures())
    if (Feature.second)
      Host.push_back(Feature.first().str());
  sort(drop_begin(Host));
  Self.set_host_cpu(join(Host, " "));
  return Self;
}

} // namespace passblame
