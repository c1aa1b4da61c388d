// mpirun -n 4 jacobi [SIDE], or jacobi_gpu
#include "jacobi.hpp"

int main(int argc, char** argv) { return solve_and_check<Jacobi>(argc, argv); }
