#include <cstdint>

#include "api/checks.h"

namespace checks::attributes {
namespace {

void* pointer_to(std::intptr_t number) {
  return reinterpret_cast<void*>(number);
}

/// One family of attribute calls, and the constructor that copies its attributes.
template <class Handle>
struct Family {
  using Copy = int(Handle, int, void*, void*, void*, int*);
  using Delete = int(Handle, int, void*, void*);

  int (*create_key)(Copy*, Delete*, int*, void*);
  int (*free_key)(int*);
  int (*set)(Handle, int, void*);
  int (*get)(Handle, int, void*, int*);
  int (*erase)(Handle, int);
  int (*duplicate)(Handle, Handle*);
  int (*free)(Handle*);
  Handle parent;
  Copy* copy_value;
  Copy* copy_nothing;
  Delete* delete_nothing;

  int key_with(Copy* copy, Delete* on_delete, void* state = nullptr) const {
    int key = MPI_KEYVAL_INVALID;
    succeeds(create_key(copy, on_delete, &key, state));
    return key;
  }

  /// The value, or -1 if there is none.
  int value_of(Handle object, int key) const {
    void* value = nullptr;
    return ask(get, object, key, &value) != 0 ? static_cast<int>(reinterpret_cast<std::intptr_t>(value)) : -1;
  }
};

template <class Check>
void for_each_family(Check check) {
  check(Family<MPI_Comm>{MPI_Comm_create_keyval, MPI_Comm_free_keyval, MPI_Comm_set_attr, MPI_Comm_get_attr,
                         MPI_Comm_delete_attr, MPI_Comm_dup, MPI_Comm_free, MPI_COMM_WORLD, MPI_COMM_DUP_FN,
                         MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN});
  check(Family<MPI_Comm>{MPI_Keyval_create, MPI_Keyval_free, MPI_Attr_put, MPI_Attr_get, MPI_Attr_delete, MPI_Comm_dup,
                         MPI_Comm_free, MPI_COMM_SELF, MPI_DUP_FN, MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN});
  check(Family<MPI_Datatype>{MPI_Type_create_keyval, MPI_Type_free_keyval, MPI_Type_set_attr, MPI_Type_get_attr,
                             MPI_Type_delete_attr, MPI_Type_dup, MPI_Type_free, MPI_INT, MPI_TYPE_DUP_FN,
                             MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN});
}

/// The extra state of a key, whose callbacks check what they are given. A copy is one more than its original.
template <class Handle>
struct Witness {
  static int copy(Handle object, int key, void* state, void* value, void* copied, int* flag) {
    *static_cast<void**>(copied) = pointer_to(reinterpret_cast<std::intptr_t>(value) + 1);
    *flag = 1;
    return static_cast<Witness*>(state)->see(object, key);
  }
  static int erase(Handle object, int key, void* value, void* state) {
    static_cast<Witness*>(state)->deleted.push_back(reinterpret_cast<std::intptr_t>(value));
    return static_cast<Witness*>(state)->see(object, key);
  }

  explicit Witness(const Family<Handle>& family) : own_key(family.key_with(copy, erase, this)) {}

  int see(Handle object, int key) const {
    EXPECT_EQ(object, expected);
    EXPECT_EQ(key, own_key);
    return result;
  }

  int own_key;
  Handle expected{};
  int result = MPI_SUCCESS;
  Ints deleted;
};

TEST(Attributes, CallbacksGetTheProgramsHandlesAndEveryValueOnce) {
  for_each_family([]<class Handle>(const Family<Handle>& family) {
    Witness<Handle> witness(family);
    int key = witness.own_key;
    witness.expected = family.parent;
    EXPECT_EQ(family.value_of(family.parent, key), -1);
    succeeds(family.set(family.parent, key, pointer_to(0)));
    EXPECT_EQ(family.value_of(family.parent, key), 0);
    succeeds(family.set(family.parent, key, pointer_to(10)));
    auto copy = ask<Handle>(family.duplicate, family.parent);
    EXPECT_EQ(family.value_of(copy, key), 11);
    succeeds(family.erase(family.parent, key));
    EXPECT_EQ(family.value_of(family.parent, key), -1);
    // A freed key goes on serving the attributes that have it.
    succeeds(family.free_key(&key));
    EXPECT_EQ(key, MPI_KEYVAL_INVALID);
    witness.expected = copy;
    auto second = ask<Handle>(family.duplicate, copy);
    succeeds(family.free(&copy));
    witness.expected = second;
    succeeds(family.free(&second));
    EXPECT_EQ(witness.deleted, (Ints{0, 10, 11, 12}));
    EXPECT_TRUE(refused(family.set(family.parent, witness.own_key, nullptr), MPI_ERR_KEYVAL, "freed"));
  });
}

TEST(Attributes, PredefinedCallbacksCopyOrDrop) {
  for_each_family([]<class Handle>(const Family<Handle>& family) {
    int kept = family.key_with(family.copy_value, family.delete_nothing);
    int dropped = family.key_with(family.copy_nothing, family.delete_nothing);
    auto object = ask<Handle>(family.duplicate, family.parent);
    succeeds(family.set(object, kept, pointer_to(1)) | family.set(object, dropped, pointer_to(2)));
    auto copy = ask<Handle>(family.duplicate, object);
    EXPECT_EQ((Ints{family.value_of(copy, kept), family.value_of(copy, dropped)}), (Ints{1, -1}));
    succeeds(family.free(&object) | family.free(&copy) | family.free_key(&kept) | family.free_key(&dropped));
  });
}

TEST(Attributes, AFailingCallbackFailsItsCall) {
  for_each_family([]<class Handle>(const Family<Handle>& family) {
    Witness<Handle> witness(family);
    Handle object = witness.expected = ask<Handle>(family.duplicate, family.parent);
    family.set(object, witness.own_key, pointer_to(1));
    witness.result = MPI_ERR_QUOTA;
    Handle copy{};
    EXPECT_TRUE(refused(family.duplicate(object, &copy), MPI_ERR_QUOTA));
    EXPECT_TRUE(refused(family.erase(object, witness.own_key), MPI_ERR_QUOTA));
    EXPECT_TRUE(refused(family.free(&object), MPI_ERR_QUOTA));
    witness.result = MPI_SUCCESS;
    succeeds(family.free(&object) | family.free_key(&witness.own_key));
  });
}

TEST(Attributes, OnlyDuplicatesInheritAndCallbacksMayCallMpi) {
  // A library keeps a private communicator on its caller's, and frees it and its own key from the callback.
  MPI_Comm_delete_attr_function* release = [](MPI_Comm comm, int key, void* inner, void* /*state*/) {
    EXPECT_EQ(heard_on(comm), sequence(0, world_size()));
    return MPI_Comm_free(static_cast<MPI_Comm*>(inner)) | MPI_Comm_free_keyval(&key);
  };
  Comm outer(MPI_Comm_dup, MPI_COMM_WORLD);
  Comm inner(MPI_Comm_dup, outer);
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, release, &key, nullptr);
  MPI_Comm_set_attr(outer, key, &inner.handle);
  void* value = nullptr;
  EXPECT_EQ(ask(MPI_Comm_get_attr, Comm(MPI_Comm_split, outer, 0, 0), key, &value), 0);
  EXPECT_EQ(ask(MPI_Comm_get_attr, Comm(MPI_Comm_create, outer, Group(MPI_Comm_group, outer)), key, &value), 0);
  succeeds(MPI_Comm_free(&outer.handle));
  EXPECT_TRUE(inner.null());
}

TEST(Attributes, PredefinedAttributesPointToTheirValues) {
  const Comm copy(MPI_Comm_dup, MPI_COMM_WORLD);
  for (MPI_Comm comm : {MPI_COMM_WORLD, copy.handle}) {
    const auto value_of = [&](int key) {
      int* value = nullptr;
      EXPECT_EQ(ask(MPI_Comm_get_attr, comm, key, &value), 1) << key;
      return value != nullptr ? *value : -99;
    };
    EXPECT_EQ(value_of(MPI_TAG_UB), 0x7fffffff);
    EXPECT_EQ(value_of(MPI_HOST), MPI_PROC_NULL);
    EXPECT_EQ(value_of(MPI_IO), MPI_ANY_SOURCE);
    EXPECT_EQ(value_of(MPI_WTIME_IS_GLOBAL), spans_hosts() ? 0 : 1);
    EXPECT_EQ(value_of(MPI_APPNUM), 0);
    EXPECT_GE(value_of(MPI_UNIVERSE_SIZE), world_size());
    EXPECT_GE(value_of(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
  }
}

TEST(Attributes, EachBadArgumentHasItsClass) {
  void* value = nullptr;
  int flag = 0;
  int key = MPI_TAG_UB;
  EXPECT_TRUE(refused(MPI_Comm_get_attr(MPI_COMM_WORLD, key, nullptr, &flag), MPI_ERR_ARG, "attribute_val"));
  EXPECT_TRUE(refused(MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, nullptr), MPI_ERR_ARG, "flag"));
  EXPECT_TRUE(refused(MPI_Comm_get_attr(MPI_COMM_NULL, key, &value, &flag), MPI_ERR_COMM, "null"));
  EXPECT_TRUE(refused(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_KEYVAL_INVALID, &value, &flag), MPI_ERR_KEYVAL, "INVALID"));
  EXPECT_TRUE(refused(MPI_Comm_get_attr(MPI_COMM_WORLD, 123456, &value, &flag), MPI_ERR_KEYVAL, "123456"));
  EXPECT_TRUE(refused(MPI_Comm_set_attr(MPI_COMM_WORLD, key, &flag), MPI_ERR_KEYVAL, "predefined"));
  EXPECT_TRUE(refused(MPI_Comm_delete_attr(MPI_COMM_WORLD, key), MPI_ERR_KEYVAL, "predefined"));
  EXPECT_TRUE(refused(MPI_Comm_free_keyval(&key), MPI_ERR_KEYVAL, "predefined"));
  EXPECT_TRUE(refused(MPI_Type_get_attr(MPI_INT, key, &value, &flag), MPI_ERR_KEYVAL));
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, nullptr);
  EXPECT_TRUE(refused(MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &flag), MPI_ERR_KEYVAL, "another kind"));
  EXPECT_TRUE(refused(MPI_Type_set_attr(MPI_DATATYPE_NULL, key, &flag), MPI_ERR_TYPE, "null"));
  succeeds(MPI_Type_free_keyval(&key));
}

}  // namespace
}  // namespace checks::attributes
