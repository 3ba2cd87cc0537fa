"""Where SQLite's write-ahead log is unsafe: it needs memory that all users of a file share."""

import sys
from pathlib import Path

_NETWORK_SYSTEMS = (
    *("nfs", "cifs", "smb", "afpfs", "afs", "webdav", "davfs", "ncpfs", "ceph", "lustre", "gpfs"),
    *("glusterfs", "beegfs", "9p", "drvfs", "virtiofs", "vboxsf", "vmhgfs", "prl_fs", "sshfs"),
    *("rclone", "s3fs", "gcsfuse", "gvfsd", "grpcfuse"),
)


def is_on_network(path: Path) -> bool:
    """Folders that a virtual machine shares with its host count too."""
    place = path.resolve()
    if sys.platform == "win32":
        # Resolving turns a mapped drive letter into its \\server\share.
        return place.drive.startswith("\\\\") and not place.drive.endswith(":")
    import psutil

    mounts = [own for own in psutil.disk_partitions(True) if place.is_relative_to(own.mountpoint)]
    nearest = max(reversed(mounts), key=lambda own: len(own.mountpoint), default=None)
    return bool(nearest and nearest.fstype.removeprefix("fuse.").startswith(_NETWORK_SYSTEMS))
