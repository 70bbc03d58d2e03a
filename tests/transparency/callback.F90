! RMA from a Fortran callback in MPI_Finalize. Rank 0 waits in a reduction meanwhile.
subroutine tidy_up(comm, key, value, extra, status)
  implicit none
  include 'mpif.h'
  integer :: comm, key, status, win, cell, rank, ranks, total
  integer(MPI_ADDRESS_KIND) :: value, extra
  common /kept/ win, cell
  volatile :: cell
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
  if (rank /= 0) then
    call sleep(1)
    call MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win, status)
    call MPI_Accumulate(1, 1, MPI_INTEGER, 0, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, MPI_SUM, win, status)
    call MPI_Win_unlock(0, win, status)
  end if
  call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, status)
  if (rank == 0 .and. cell == ranks - 1) print *, 'No Errors'
  call MPI_Win_free(win, status)
end subroutine

program callback
  implicit none
  include 'mpif.h'
  external tidy_up
  integer :: key, status, win, cell
  common /kept/ win, cell
  cell = 0
  call MPI_Init(status)
  call MPI_Win_create(cell, 4_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, status)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, tidy_up, key, 0_MPI_ADDRESS_KIND, status)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, 0_MPI_ADDRESS_KIND, status)
  call MPI_Finalize(status)
end program
