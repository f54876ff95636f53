#include "support/process/Machine.h"

#include "support/process/Scratch.h"

#include <fstream>
#include <gtest/gtest.h>

namespace passblame {
namespace {

class Cgroups : public testing::Test {
protected:
  void write(const std::string &Path, const char *Text) {
    std::filesystem::create_directories((Root.path() / Path).parent_path());
    std::ofstream(Root.path() / Path) << Text;
  }

  Scratch Root;
};

TEST_F(Cgroups, Version2) {
  unsigned All = cores(Root.path());
  write("proc/self/cgroup", "0::/jobs/one\n");
  write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/one/memory.max", "max\n");
  EXPECT_EQ(cores(Root.path()), All);

  write("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
  EXPECT_EQ(cores(Root.path()), std::min(All, 2U));
  write("sys/fs/cgroup/jobs/cpu.max", "50000 100000\n");
  write("sys/fs/cgroup/jobs/memory.max", "8388608\n");
  EXPECT_EQ(cores(Root.path()), 1U);
  EXPECT_EQ(memoryMib(Root.path()), 8U);
}

// A container sees its own group at the top, under whatever path it has.
TEST_F(Cgroups, Version1InAContainer) {
  unsigned All = cores(Root.path());
  write("proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores(Root.path()), All);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(cores(Root.path()), 1U);
}

} // namespace
} // namespace passblame
