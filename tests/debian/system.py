# SPDX-License-Identifier: GPL-2.0
"""A Debian system on a disk of its own, which boots with systemd."""

import os
import subprocess
import sys
from pathlib import Path

from harness import TOP, Guest, Machine, run_host

sys.path.append(str(TOP / "tools"))
from lttvm import host, kvm, options, qemu     # noqa: E402

HERE = Path(__file__).parent

# These only end a hang. Under emulation, apt and DKMS take many minutes.
BOOT_SECONDS = 900
APT_SECONDS = 3600

SETUP = r"""
    echo 'deb [trusted=yes] file:/srv/archive ./' >/etc/apt/sources.list
    cp /srv/archive/Packages.first /srv/archive/Packages
    # So what a package needs and only recommends is missing.
    echo 'APT::Install-Recommends "false";' >/etc/apt/apt.conf.d/test
    # These save time.
    echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/test
    echo MODULES=list >/etc/initramfs-tools/conf.d/test
    printf '%s\n' virtio_pci virtio_blk ext4 >>/etc/initramfs-tools/modules

    echo debian >/etc/hostname
    echo '127.0.0.1 localhost debian' >/etc/hosts
    useradd --create-home user
    echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
    apt-get update
    apt-get install -y linux-image-amd64
"""


class System(Machine):
    """jobs.service takes the place of the harness's agent."""

    def __init__(self, root, disk):
        super().__init__(root, boot_seconds=BOOT_SECONDS)
        self.disk = disk

    def start(self, kernel, initrd, *arguments):
        settings = options.parse(["--stock", "--append", " ".join([
            # A panic ends QEMU, so that the test need not wait for its timeout.
            "root=/dev/vda rw panic=-1 systemd.wants=jobs.service",
            # Else the share could be mounted while udev is still loading its driver.
            "modules_load=9pnet_virtio",
            # On a busy host, udev takes longer than systemd would wait.
            f"systemd.default_timeout_start_sec={self.boot_seconds}",
            f"systemd.default_device_timeout_sec={self.boot_seconds}",
            f'SHARE="{self.root}"', *arguments]), "true"])
        accelerated = kvm.usable(settings, kernel)
        share, disk, console = (str(path).replace(",", ",,") for path in (
            self.root, self.disk, self.jobs / "console"))
        command = qemu.base_command(settings, kernel, accelerated) + [
            # Two emulated CPUs would need lttvm_int3.ko, built for each of its kernels.
            "-smp", "2" if accelerated else "1", "-m", "2G", "-initrd", initrd,
            "-append", qemu.kernel_args(settings, accelerated),
            "-drive", f"file={disk},format=raw,if=virtio,cache=unsafe",
            "-virtfs", f"local,path={share},mount_tag=share,security_model=none",
            "-chardev", f"file,id=console,path={console}",
            "-serial", "chardev:console", "-chardev", "stdio,id=jobs,signal=off",
            "-device", "virtio-serial", "-device", "virtio-rng",
            "-device", "virtserialport,chardev=jobs,name=jobs"]
        self.lttvm = subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            preexec_fn=host.die_with_parent)
        self.reply(self.boot_seconds)

    def boot(self):
        raise AssertionError("the system is down after an earlier failure")

    def stop(self):
        """Cut the power, and return the end of the console."""
        if not self.lttvm:
            return ""
        self.lttvm.kill()
        self.lttvm.communicate()
        self.lttvm = None
        return (self.jobs / "console").read_text(errors="replace")[-8000:]

    def shut_down(self):
        job = self.new_job()
        job.with_suffix(".sh").write_text("systemctl poweroff\n")
        self.lttvm.stdin.write(os.fsencode(f"run {job}\n"))
        self.lttvm.wait(self.boot_seconds)
        self.stop()


class Debian(Guest):
    """An up-to-date system that has its kernel, and nothing of ltt."""

    def __init__(self, release, packages, directory):
        made = Path(run_host(HERE / "make-system", release, *packages,
                             timeout=APT_SECONDS).check().stdout.strip())
        super().__init__(System(directory, directory / "disk.img"), directory)
        if not (made / "installed/disk.img").exists():
            self.install_kernel(made)
        copy(*(made / "installed").iterdir(), directory)
        [image] = directory.glob("vmlinuz-*")
        self.first_kernel = image.name.removeprefix("vmlinuz-")
        self.boot(self.first_kernel)

    def install_kernel(self, made):
        """The result is cached, and make-system drops it with the rest."""
        copy(made / "bare.img", self.machine.disk)
        self.machine.start(made / "vmlinuz", made / "initrd.img")
        self.check(SETUP, APT_SECONDS)
        self.shut_down()
        (made / "installed").mkdir(exist_ok=True)
        copy(*self.cwd.glob("vmlinuz-*"), *self.cwd.glob("initrd.img-*"), made / "installed")
        copy(self.machine.disk, made / "disk.new")
        (made / "disk.new").rename(made / "installed/disk.img")

    def shut_down(self):
        """QEMU is the boot loader, and needs a copy of what is in /boot."""
        self.check("cp /boot/vmlinuz-* /boot/initrd.img-* .")
        self.machine.shut_down()

    def boot(self, kernel, *arguments):
        if self.machine.lttvm:
            self.shut_down()
        self.machine.start(self.cwd / f"vmlinuz-{kernel}",
                           self.cwd / f"initrd.img-{kernel}", *arguments)

    def as_user(self, command):
        """As typed in the login shell of an ordinary user who may use sudo."""
        return self.run(f"su - user <<'END'\n{command}\nEND", APT_SECONDS)


def copy(*paths):
    run_host("cp", "--sparse=always", *paths).check()
