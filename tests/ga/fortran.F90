! Global Arrays from Fortran, as NWChem uses it. MPI is started through its Fortran binding, and
! the last case hangs unless that start, too, allowed a progress thread.
program fortran
    use mpi
    implicit none
#include "mafdecls.fh"
#include "global.fh"
    ! Debian builds Global Arrays with default integers of the size that mafdecls.fh declares.
    integer, parameter :: n = 37
    integer :: me, ranks, a, b, i, j
    integer(kind(MPI_COMM_WORLD)) :: error
    double precision :: pattern(n, n), buffer(n, n)

    call mpi_init(error)
    call ga_initialize()
    call expect(ma_init(MT_DBL, 1000000, 1000000), 'ma_init')
    me = ga_nodeid()
    ranks = ga_nnodes()
    pattern = reshape([(dble(mod(7 * i, 23) - 11), i = 1, n * n)], [n, n])
    call expect(ga_create(MT_DBL, n, n, 'a', 0, 0, a), 'ga_create')
    call expect(ga_duplicate(a, b, 'b'), 'ga_duplicate')

    call patches()
    call product()
    call elements()
    call counter_and_mutex()
    call target_in_barrier()

    call expect(ga_destroy(b), 'ga_destroy')
    call expect(ga_destroy(a), 'ga_destroy')
    call ga_terminate()
    if (me == 0) print '(a)', 'No Errors'
    call mpi_finalize(error)

contains

    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (condition) return
        print '(2a)', 'FAILED: ', what
        error stop
    end subroutine

    subroutine expect_array(array, expected, what)
        integer, intent(in) :: array
        double precision, intent(in) :: expected(n, n)
        character(*), intent(in) :: what
        call ga_sync()
        call ga_get(array, 1, n, 1, n, buffer, n)
        call expect(all(buffer == expected), what)
        call ga_sync()
    end subroutine

    subroutine patches()
        do i = me + 1, n, ranks
            call ga_put(a, i, i, 1, n, pattern(i, 1), n)
        end do
        call expect_array(a, pattern, 'ga_put')
        call ga_zero(b)
        call ga_acc(b, 1, 20, 1, n, pattern, n, 2d0)
        call ga_acc(b, 21, n, 1, n, pattern(21, 1), n, 2d0)
        call expect_array(b, 2 * ranks * pattern, 'ga_acc')
    end subroutine

    subroutine product()
        call ga_dgemm('N', 'T', n, n, n, 1d0, a, a, 0d0, b)
        call expect_array(b, matmul(pattern, transpose(pattern)), 'ga_dgemm')
    end subroutine

    ! The antidiagonal, each element of it named twice.
    subroutine elements()
        integer :: rows(2 * n), columns(2 * n)
        double precision :: values(2 * n)
        rows = [(mod(i, n) + 1, i = 1, 2 * n)]
        columns = n + 1 - rows
        values = rows
        call ga_zero(b)
        call ga_scatter_acc(b, values, rows, columns, 2 * n, 1d0)
        call ga_sync()
        call ga_gather(b, values, rows, columns, 2 * n)
        call expect(all(values == 2 * ranks * rows), 'ga_scatter_acc and ga_gather')
        call ga_sync()
    end subroutine

    subroutine counter_and_mutex()
        integer, parameter :: draws = 50
        integer :: counter, total
        double precision :: guarded(1), drawn(1)
        call expect(ga_create(MT_INT, 1, 1, 'counter', 0, 0, counter), 'ga_create')
        call expect(ga_create_mutexes(1), 'ga_create_mutexes')
        call ga_zero(counter)
        call ga_zero(b)
        drawn = 0
        do j = 1, draws
            drawn = drawn + ga_read_inc(counter, 1, 1, 1)
            call ga_lock(0)
            call ga_get(b, n, n, n, n, guarded, 1)
            call ga_put(b, n, n, n, n, guarded + 1, 1)
            call ga_unlock(0)
        end do
        call ga_sync()
        total = draws * ranks
        call ga_dgop(1, drawn, 1, '+')
        call expect(drawn(1) == total * (total - 1) / 2, 'ga_read_inc')
        call ga_get(b, n, n, n, n, guarded, 1)
        call expect(guarded(1) == total, 'ga_lock')
        call expect(ga_destroy_mutexes(), 'ga_destroy_mutexes')
        call expect(ga_destroy(counter), 'ga_destroy')
    end subroutine

    subroutine target_in_barrier()
        call mpi_barrier(MPI_COMM_WORLD, error)
        if (me == 0) then
            call ga_get(a, 1, n, 1, n, buffer, n)
            call expect(all(buffer == pattern), 'ga_get from ranks in MPI_Barrier')
        end if
        call mpi_barrier(MPI_COMM_WORLD, error)
    end subroutine

end program
