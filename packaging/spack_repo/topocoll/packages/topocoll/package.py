# mypy: disable-error-code="import-not-found, misc"
from pathlib import Path

from spack.package import depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Topocoll(CMakePackage, CudaPackage):
    """Topology-aware collective algorithms, under unmodified MPI programs or through a C++ API."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    variant("nccl", default=True, when="+cuda", description="Use NCCL for collectives on GPU memory")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi@3.1:")
    depends_on("hwloc@2.1:")
    depends_on("boost@1.74: +graph")
    depends_on("cli11")
    depends_on("fmt")
    depends_on("highway@1:")
    depends_on("nlohmann-json")
    depends_on("tomlplusplus@3:")
    depends_on("yaml-cpp")
    depends_on("cuda@12:", when="+cuda")
    depends_on("nccl", when="+nccl")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx),
            self.define_from_variant("TOPOCOLL_CUDA", "cuda"),
        ]
        if self.spec.satisfies("+cuda") and not self.spec.satisfies("cuda_arch=none"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        return arguments
