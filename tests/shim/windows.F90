! Windows from Fortran. Built three times: with -DBINDING_mpif, -DBINDING_mpi and -DBINDING_f08.
#ifdef BINDING_f08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

module binding
#if defined(BINDING_f08)
  use mpi_f08
#elif defined(BINDING_mpi)
  use mpi
#endif
  implicit none
#ifdef BINDING_mpif
  include 'mpif.h'
#endif
  integer, parameter :: ak = MPI_ADDRESS_KIND
  integer :: ierr, rank, ranks, next, previous
  integer(ak) :: deleted = 0
  integer :: handled = 0

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    print '(a,i0,2a)', 'rank ', rank, ': FAILED: ', what
    error stop 1
  end subroutine

  subroutine expect_attribute(win, key, expected, what)
    HANDLE(MPI_Win) :: win
    integer :: key
    integer(ak) :: expected, value
    character(*) :: what
    logical :: found
    call MPI_Win_get_attr(win, key, value, found, ierr)
    call expect(found, what // ' is set')
    call expect(value == expected, what)
  end subroutine

  subroutine expect_ours(win, flavour)
    HANDLE(MPI_Win) :: win
    integer :: flavour
    HANDLE(MPI_Info) :: info
    character(16) :: value
    logical :: found
    call MPI_Win_get_info(win, info, ierr)
    call MPI_Info_get(info, 'farside', len(value), value, found, ierr)
    call MPI_Info_free(info, ierr)
    call expect(found .and. value == 'engine', 'the window is Farside''s')
    call expect_attribute(win, MPI_WIN_CREATE_FLAVOR, int(flavour, ak), 'MPI_WIN_CREATE_FLAVOR')
    call expect_attribute(win, MPI_WIN_MODEL, int(MPI_WIN_UNIFIED, ak), 'MPI_WIN_MODEL')
  end subroutine

  subroutine note_deletion(win, key, value, extra, error)
    HANDLE(MPI_Win) :: win
    integer :: key, error
    integer(ak) :: value, extra
    deleted = deleted + value * extra
    error = MPI_SUCCESS
  end subroutine

  subroutine note_error(win, code)
    HANDLE(MPI_Win) :: win
    integer :: code
    call MPI_Error_class(code, handled, ierr)
  end subroutine

  subroutine one_integer_on_one_rank()
    integer, volatile :: cell(1), value(1)
    HANDLE(MPI_Win) :: win
    cell = 0
    value = 7
    call MPI_Win_create(cell, 4_ak, 4, MPI_INFO_NULL, MPI_COMM_SELF, win, ierr)
    call expect_ours(win, MPI_WIN_FLAVOR_CREATE)
    call MPI_Win_fence(0, win, ierr)
    call MPI_Put(value, 1, MPI_INTEGER, 0, 0_ak, 1, MPI_INTEGER, win, ierr)
    call MPI_Win_fence(0, win, ierr)
    call expect(cell(1) == 7, 'a put to oneself')
    call MPI_Win_free(win, ierr)
    call expect(win == MPI_WIN_NULL, 'a freed handle')
  end subroutine

  ! Leaves every cell of the next rank changed; `start` is the displacement of its first.
  subroutine use_every_epoch(win, cells, start)
    HANDLE(MPI_Win) :: win
    integer, volatile :: cells(:)
    integer(ak) :: start
    integer, volatile :: values(4), fetched(4), old(1)
    HANDLE(MPI_Group) :: group
    HANDLE(MPI_Request) :: requests(4)
    integer :: i
    values = [1, 2, 3, 4] + rank

    call MPI_Win_fence(0, win, ierr)
    call MPI_Put(values, 4, MPI_INTEGER, next, start, 4, MPI_INTEGER, win, ierr)
    call MPI_Win_fence(MPI_MODE_NOSUCCEED, win, ierr)
    call expect(all(cells == [1, 2, 3, 4] + previous), 'a put between fences')

    call MPI_Win_get_group(win, group, ierr)
    call MPI_Win_post(group, 0, win, ierr)
    call MPI_Win_start(group, 0, win, ierr)
    call MPI_Accumulate(values, 4, MPI_INTEGER, next, start, 4, MPI_INTEGER, MPI_SUM, win, ierr)
    call MPI_Win_complete(win, ierr)
    call MPI_Win_wait(win, ierr)
    call MPI_Group_free(group, ierr)
    call expect(all(cells == 2 * ([1, 2, 3, 4] + previous)), 'a sum between post and wait')
    call MPI_Barrier(MPI_COMM_WORLD, ierr)

    call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win, ierr)
    call MPI_Get_accumulate(values, 4, MPI_INTEGER, fetched, 4, MPI_INTEGER, next, start, 4, &
                            MPI_INTEGER, MPI_REPLACE, win, ierr)
    call MPI_Win_flush_local(next, win, ierr)
    call expect(all(fetched == 2 * values), 'MPI_Get_accumulate')
    call MPI_Fetch_and_op(values, old, MPI_INTEGER, next, start, MPI_NO_OP, win, ierr)
    call MPI_Win_flush(next, win, ierr)
    call expect(old(1) == values(1), 'MPI_Fetch_and_op')
    call MPI_Compare_and_swap(fetched, values, old, MPI_INTEGER, next, start, win, ierr)
    call MPI_Win_flush_all(win, ierr)
    call MPI_Get(old, 1, MPI_INTEGER, next, start, 1, MPI_INTEGER, win, ierr)
    call MPI_Win_unlock(next, win, ierr)
    call expect(old(1) == fetched(1), 'MPI_Compare_and_swap')
    call MPI_Barrier(MPI_COMM_WORLD, ierr)

    call MPI_Win_lock_all(0, win, ierr)
    call MPI_Rput(values, 4, MPI_INTEGER, next, start, 4, MPI_INTEGER, win, requests(1), ierr)
    call MPI_Win_flush(next, win, ierr)
    call MPI_Raccumulate(values, 4, MPI_INTEGER, next, start, 4, MPI_INTEGER, MPI_SUM, win, &
                         requests(2), ierr)
    call MPI_Rget_accumulate(values, 4, MPI_INTEGER, fetched, 4, MPI_INTEGER, next, start, 4, &
                             MPI_INTEGER, MPI_SUM, win, requests(3), ierr)
    do i = 1, 3
      call MPI_Wait(requests(i), MPI_STATUS_IGNORE, ierr)
    end do
    call expect(all(fetched == 2 * values), 'MPI_Rget_accumulate')
    call MPI_Win_flush(next, win, ierr)
    call MPI_Rget(fetched, 4, MPI_INTEGER, next, start, 4, MPI_INTEGER, win, requests(4), ierr)
    call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, ierr)
    call expect(all(fetched == 3 * values), 'MPI_Rget')
    call MPI_Win_flush_local_all(win, ierr)
    call MPI_Win_sync(win, ierr)
    call MPI_Win_unlock_all(win, ierr)
  end subroutine

  subroutine describe(win, cells)
    HANDLE(MPI_Win) :: win
    integer :: cells(4), key, length, status
    integer(ak) :: address
    character(MPI_MAX_OBJECT_NAME) :: name
    HANDLE(MPI_Errhandler) :: handler
    call MPI_Get_address(cells, address, ierr)
    call expect_attribute(win, MPI_WIN_BASE, address, 'MPI_WIN_BASE')
    call expect_attribute(win, MPI_WIN_SIZE, 16_ak, 'MPI_WIN_SIZE')
    call expect_attribute(win, MPI_WIN_DISP_UNIT, 4_ak, 'MPI_WIN_DISP_UNIT')

    deleted = 0
    call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, note_deletion, key, 10_ak, ierr)
    call MPI_Win_set_attr(win, key, 2_ak**40, ierr)
    call expect_attribute(win, key, 2_ak**40, 'an attribute of our own')
    call MPI_Win_delete_attr(win, key, ierr)
    call expect(deleted == 10 * 2_ak**40, 'the delete callback')
    call MPI_Win_set_attr(win, key, 3_ak, ierr)
    call MPI_Win_free_keyval(key, ierr)

    ! Open MPI 4.1 garbles the name in mpi_f08, on its own windows too.
#if !(defined(BINDING_f08) && defined(LIBRARY_openmpi))
    call MPI_Win_set_name(win, 'four cells', ierr)
    call MPI_Win_get_name(win, name, length, ierr)
    call expect(name == 'four cells' .and. length == 10, 'the name')
#endif

    handled = 0
    call MPI_Win_create_errhandler(note_error, handler, ierr)
    call MPI_Win_set_errhandler(win, handler, ierr)
    call MPI_Errhandler_free(handler, ierr)
    call MPI_Win_complete(win, status)
    call expect(status /= MPI_SUCCESS .and. handled == MPI_ERR_RMA_SYNC, 'the error handler')
    call MPI_Win_set_errhandler(win, MPI_ERRORS_ARE_FATAL, ierr)
  end subroutine

  subroutine exercise(win, cells, flavour)
    HANDLE(MPI_Win) :: win
    integer :: cells(4), flavour
    call expect_ours(win, flavour)
    call describe(win, cells)
    call use_every_epoch(win, cells, 0_ak)
    deleted = 0
    call MPI_Win_free(win, ierr)
    call expect(deleted == 30, 'the delete callback at MPI_Win_free')
  end subroutine

  subroutine every_flavour()
    use iso_c_binding
#ifdef BINDING_f08
    type(c_ptr) :: base, queried
#else
    integer(ak) :: base, queried
#endif
    integer, pointer, contiguous :: cells(:)
    integer(ak) :: size, addresses(ranks), address(1)
    integer :: unit
    HANDLE(MPI_Win) :: win

    call MPI_Win_allocate(16_ak, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, ierr)
    call c_f_pointer(transfer(base, c_null_ptr), cells, [4])
    call exercise(win, cells, MPI_WIN_FLAVOR_ALLOCATE)

    call MPI_Win_allocate_shared(16_ak, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, ierr)
    call MPI_Win_shared_query(win, rank, size, unit, queried, ierr)
    call expect(size == 16 .and. unit == 4, 'MPI_Win_shared_query')
    call c_f_pointer(transfer(queried, c_null_ptr), cells, [4])
    call exercise(win, cells, MPI_WIN_FLAVOR_SHARED)

    call MPI_Alloc_mem(16_ak, MPI_INFO_NULL, base, ierr)
    call c_f_pointer(transfer(base, c_null_ptr), cells, [4])
    call MPI_Win_create(cells, 16_ak, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, ierr)
    call exercise(win, cells, MPI_WIN_FLAVOR_CREATE)

    call MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, win, ierr)
    call expect_ours(win, MPI_WIN_FLAVOR_DYNAMIC)
    call MPI_Win_attach(win, cells, 16_ak, ierr)
    call MPI_Get_address(cells, address(1), ierr)
    call MPI_Allgather(address, 1, MPI_AINT, addresses, 1, MPI_AINT, MPI_COMM_WORLD, ierr)
    call use_every_epoch(win, cells, addresses(next + 1))
    call MPI_Barrier(MPI_COMM_WORLD, ierr)
    call MPI_Win_detach(win, cells, ierr)
    call MPI_Win_free(win, ierr)
    call MPI_Free_mem(cells, ierr)
  end subroutine

  subroutine many_windows()
    integer, parameter :: count = 100000
    integer, allocatable :: cells(:)
    HANDLE(MPI_Win), allocatable :: wins(:)
    integer :: key, i
    allocate(cells(count), wins(count))
    call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, note_deletion, key, 1_ak, ierr)
    do i = 1, count
      call MPI_Win_create(cells(i), 4_ak, 4, MPI_INFO_NULL, MPI_COMM_SELF, wins(i), ierr)
      call MPI_Win_set_attr(wins(i), key, int(i, ak), ierr)
    end do
    call MPI_Win_free_keyval(key, ierr)
    call expect_ours(wins(count), MPI_WIN_FLAVOR_CREATE)
    do i = 1, count
      deleted = 0
      call MPI_Win_free(wins(i), ierr)
      call expect(deleted == i, 'the attribute of one among many windows')
    end do
  end subroutine

  subroutine languages_meet()
    use iso_c_binding
    interface
      subroutine collectives_from_c(value) bind(c)
        import c_int
        integer(c_int) :: value(1)
      end subroutine
    end interface
    integer :: value(1), received(1)
    HANDLE(MPI_Request) :: request
#ifdef BINDING_f08
    type(MPI_Status) :: status
#define SOURCE_OF(status) status%MPI_SOURCE
#else
    integer :: status(MPI_STATUS_SIZE)
#define SOURCE_OF(status) status(MPI_SOURCE)
#endif
    value = rank + 1
    if (modulo(rank, 2) == 1) then
      call collectives_from_c(value)
    else
      call MPI_Barrier(MPI_COMM_WORLD, ierr)
      call MPI_Bcast(value, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
      call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
    end if
    call expect(value(1) == ranks, 'collectives from two languages')
    call MPI_Isend(value, 1, MPI_INTEGER, next, 0, MPI_COMM_WORLD, request, ierr)
    call MPI_Recv(received, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, status, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call expect(received(1) == ranks .and. SOURCE_OF(status) == previous, 'MPI_Recv')
  end subroutine
end module

program windows
  use binding
  implicit none
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  next = modulo(rank + 1, ranks)
  previous = modulo(rank - 1, ranks)
  call one_integer_on_one_rank()
  call every_flavour()
  if (ranks == 1) call many_windows()
  call languages_meet()
  call MPI_Barrier(MPI_COMM_WORLD, ierr)
  if (rank == 0) print '(a)', 'No Errors'
  call MPI_Finalize(ierr)
end program
