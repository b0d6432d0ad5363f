import Automata.Words

/-! Evaluating an expression on every neighbourhood at once.

A set of neighbourhoods is one number, with a bit for each. An expression becomes a list of cases:
a value, and the set on which it takes that value. The work then follows the number of different
values, not the size of the table. -/

namespace Automata
noncomputable section

/-- A value, or the lack of one, as a number that the kernel can compute and cache. -/
def code (v : Option Int) : Nat :=
  Option.rec (nat_lit 0) (Int.rec (fun n => Nat.add (Nat.mul (nat_lit 2) n) (nat_lit 1))
    (fun n => Nat.add (Nat.mul (nat_lit 2) n) (nat_lit 2))) v

def decode (x : Nat) : Option Int :=
  if x % 2 = 1 then some (.ofNat (x / 2)) else if x = 0 then none else some (.negSucc (x / 2 - 1))

theorem decode_code (v : Option Int) : decode (code v) = v := by
  rcases v with _ | n | n
  · rfl
  · show decode (2 * n + 1) = _
    rw [decode, if_pos (by omega)]; congr; omega
  · show decode (2 * n + 2) = _
    rw [decode, if_neg (by omega), if_neg (by omega)]; congr; omega

inductive Cases where
  | nil
  | cons (code set : Nat) (rest : Cases)

/-- Some case gives the code `x` to the neighbourhood at bit `q`. -/
def Cases.Gives (q x : Nat) : Cases → Prop
  | nil => False
  | cons y set rest => (y = x ∧ set.testBit q) ∨ rest.Gives q x

def Cases.all (test : Nat → Nat → Bool) (l : Cases) : Bool :=
  Cases.rec true (fun x set _ rest => Bool.rec false rest (test x set)) l

def Cases.map (f : Nat → Nat) (l : Cases) : Cases :=
  Cases.rec nil (fun x set _ rest => force (f x) fun y => cons y set rest) l

def unlessZero {α : Type} (n : Nat) (zero : α) (next : Nat → α) : α :=
  force n fun n => Bool.rec (next n) zero (Nat.beq n (nat_lit 0))

theorem unlessZero_eq {α : Type} (n : Nat) (zero : α) (next : Nat → α) :
    unlessZero n zero next = if n = 0 then zero else next n := by
  cases n <;> rfl

def Cases.meet (f : Nat → Nat) (within : Nat) (l tail : Cases) : Cases :=
  Cases.rec tail (fun x set _ rest =>
    unlessZero (Nat.land within set) rest fun set => force (f x) fun y => cons y set rest) l

def Cases.pairs (f : Nat → Nat → Nat) (a b : Cases) : Cases :=
  Cases.rec nil (fun x set _ rest => meet (f x) set b rest) a

variable {q x y : Nat} {l tail : Cases}

theorem Cases.all_gives {test : Nat → Nat → Bool} (h : l.all test = true) (g : l.Gives q x) :
    ∃ set, set.testBit q ∧ test x set = true := by
  induction l with
  | nil => exact g.elim
  | cons z set rest ih =>
    have h : both (test z set) (rest.all test) = true := h
    simp only [both_eq, Bool.and_eq_true] at h
    exact g.elim (fun g => ⟨set, g.2, g.1 ▸ h.1⟩) (ih h.2)

theorem Cases.map_gives (f : Nat → Nat) (g : l.Gives q x) : (l.map f).Gives q (f x) := by
  induction l with
  | nil => exact g
  | cons z set rest ih => exact g.imp (fun g => ⟨congrArg f g.1, g.2⟩) ih

theorem Cases.meet_gives {f : Nat → Nat} {within : Nat}
    (g : (within.testBit q ∧ l.Gives q x ∧ f x = y) ∨ tail.Gives q y) :
    (meet f within l tail).Gives q y := by
  induction l with
  | nil => exact g.elim (fun g => g.2.1.elim) id
  | cons z set rest ih =>
    show (unlessZero (within &&& set) (meet f within rest tail) fun s =>
      cons (f z) s (meet f within rest tail)).Gives q y
    have bit := Nat.testBit_and within set q
    rw [unlessZero_eq]
    split <;> grind [Gives]

theorem Cases.pairs_gives (f : Nat → Nat → Nat) {b : Cases} (g : l.Gives q x) (h : b.Gives q y) :
    (pairs f l b).Gives q (f x y) := by
  induction l with
  | nil => exact g
  | cons z set rest ih =>
    exact meet_gives (x := y) (g.imp (fun g => ⟨g.2, h, by rw [g.1]⟩) ih)

/-- The sets side by side, `width` bits each, in the order of their codes. -/
def Cases.pack (width : Nat) (l : Cases) : Nat :=
  Cases.rec (nat_lit 0) (fun x set _ rest => Nat.lor (Nat.shiftLeft set (Nat.mul width x)) rest) l

theorem Cases.pack_gives (width : Nat) (g : l.Gives q x) :
    (l.pack width).testBit (width * x + q) := by
  induction l with
  | nil => exact g.elim
  | cons z set rest ih =>
    show (set <<< (width * z) ||| rest.pack width).testBit _
    rcases g with ⟨rfl, g⟩ | g
    · simp [g]
    · simp [ih g]

/-- The `2 ^ depth` sets from the code `first` on, less the empty ones. -/
def unpack (width depth : Nat) : (first sets : Nat) → Cases → Cases :=
  Nat.rec Cases.cons (fun depth half first sets tail =>
    force (Nat.pow (nat_lit 2) depth) fun count => force (Nat.mul width count) fun bits =>
    force (Nat.shiftRight sets bits) fun high =>
      (fun tail => unlessZero (Nat.xor sets (Nat.shiftLeft high bits)) tail fun low =>
        half first low tail)
      (unlessZero high tail fun high => force (Nat.add first count) fun next =>
        half next high tail)) depth

theorem unpack_gives {width depth first sets : Nat} (hq : q < width)
    (g : (x < 2 ^ depth ∧ sets.testBit (width * x + q) ∧ first + x = y) ∨ tail.Gives q y) :
    (unpack width depth first sets tail).Gives q y := by
  induction depth generalizing first sets tail x with
  | zero =>
    refine g.imp (fun ⟨hx, bit, e⟩ => ?_) id
    obtain rfl : x = 0 := by omega
    exact ⟨e, by simpa using bit⟩
  | succ depth ih =>
    let bits := width * 2 ^ depth
    let upper := unlessZero (sets >>> bits) tail fun high =>
      unpack width depth (first + 2 ^ depth) high tail
    show (unlessZero (sets ^^^ (sets >>> bits) <<< bits) upper fun low =>
      unpack width depth first low upper).Gives q y
    have skip {n first x : Nat} {tail : Cases}
        (g : (x < 2 ^ depth ∧ n.testBit (width * x + q) ∧ first + x = y) ∨ tail.Gives q y) :
        (unlessZero n tail fun n => unpack width depth first n tail).Gives q y := by
      rw [unlessZero_eq]
      split
      · subst n; simpa using g
      · exact ih g
    rcases g with ⟨hx, bit, e⟩ | g
    · by_cases low : x < 2 ^ depth
      · have := Nat.mul_le_mul_left width (Nat.succ_le_of_lt low)
        rw [Nat.mul_succ] at this
        have : ¬ bits ≤ width * x + q := by omega
        exact skip (.inl ⟨low, by simp [bit, this], e⟩)
      · obtain ⟨z, rfl⟩ := Nat.exists_eq_add_of_le (Nat.le_of_not_lt low)
        refine skip (x := 0) (.inr (skip (x := z) (.inl ⟨by omega, ?_, by omega⟩)))
        simpa [bits, Nat.mul_add, Nat.add_assoc] using bit
    · exact skip (x := 0) (.inr (skip (x := 0) (.inr g)))

/-- Joins the cases of equal value, unless a value is so large that packing would cost more. -/
def Cases.merge (width depth : Nat) (l : Cases) : Cases :=
  force (Nat.pow (nat_lit 2) depth) fun bound =>
    Bool.rec l (force (l.pack width) fun sets => unpack width depth (nat_lit 0) sets nil)
      (l.all fun x _ => Nat.ble (Nat.succ x) bound)

theorem Cases.merge_gives {width depth : Nat} (hq : q < width) (g : l.Gives q x) :
    (l.merge width depth).Gives q x := by
  show (Bool.rec (motive := fun _ => Cases) l (unpack width depth 0 (l.pack width) nil)
    (l.all fun x _ => Nat.ble (Nat.succ x) (2 ^ depth))).Gives q x
  cases small : l.all fun x _ => Nat.ble (Nat.succ x) (2 ^ depth) with
  | false => exact g
  | true =>
    obtain ⟨_, _, below⟩ := all_gives small g
    exact unpack_gives hq (.inl ⟨Nat.le_of_ble_eq_true below, pack_gives width g, by omega⟩)

def copies (set stride n : Nat) : Nat :=
  Nat.rec (nat_lit 0) (fun b rest => Nat.lor (Nat.shiftLeft set (Nat.mul stride b)) rest) n

theorem copies_bit {set stride n b : Nat} (hb : b < n) (h : set.testBit q) :
    (copies set stride n).testBit (q + stride * b) := by
  induction n with
  | zero => omega
  | succ n ih =>
    show (set <<< (stride * n) ||| copies set stride n).testBit _
    by_cases e : b = n
    · simp [e, h]
    · simp [ih (by omega)]

/-- The words of `n` cells whose cell `i` is `a`, at every `stride`-th bit. -/
def having (k i a n : Nat) : (stride : Nat) → Nat :=
  Nat.rec (fun _ => nat_lit 1) (fun n rest stride =>
    force (force (Nat.mul stride k) rest) fun set =>
      Bool.rec (copies set stride k) (Nat.shiftLeft set (Nat.mul stride a)) (Nat.beq n i)) n

theorem having_bit {k i a : Nat} {c : Line} (hc : ∀ i, c i < k) (n stride : Nat)
    (h : i < n → c i = a) : (having k i a n stride).testBit (stride * window k c 0 n) := by
  induction n generalizing stride with
  | zero => exact (rfl : Nat.testBit 1 0 = true)
  | succ n ih =>
    have ih := ih (stride * k) fun lt => h (by omega)
    show (Bool.rec (motive := fun _ => Nat) (copies (having k i a n (stride * k)) stride k)
      (having k i a n (stride * k) <<< (stride * a)) (Nat.beq n i)).testBit _
    rw [window, Nat.mul_add, Nat.mul_comm (window k c 0 n) k, ← Nat.mul_assoc, Int.zero_add]
    cases e : Nat.beq n i with
    | false => exact copies_bit (hc n) ih
    | true =>
      obtain rfl := Nat.eq_of_beq_eq_true e
      simpa [h (by omega)] using ih

def cellCases (f : Nat → Nat) (k n bits i count : Nat) : Cases :=
  Nat.rec .nil (fun a rest => force (f a) fun x =>
    force (having k i a n bits) fun set => .cons x set rest) count

theorem cellCases_gives {k count : Nat} {c : Line} (hc : ∀ i, c i < k) (f : Nat → Nat)
    (n bits i : Nat) (h : c i < count) :
    (cellCases f k n bits i count).Gives (bits * window k c 0 n) (f (c i)) := by
  induction count with
  | zero => omega
  | succ a ih =>
    by_cases e : c i = a
    · exact .inl ⟨congrArg f e.symm, having_bit hc n bits fun _ => e⟩
    · exact .inr (ih (by omega))

def binary (f : Int → Int → Int) (x y : Nat) : Nat :=
  code (do ifSmall (f (← decode x) (← decode y)))

/-- `binary f`, by `g` alone where both values and the result are small natural numbers. -/
def quickly (f : Int → Int → Int) (g : Nat → Nat → Nat) (x y : Nat) : Nat :=
  force (g (Nat.div x (nat_lit 2)) (Nat.div y (nat_lit 2))) fun z =>
    Bool.rec (binary f x y) (Nat.add (Nat.mul (nat_lit 2) z) (nat_lit 1))
      (both (Nat.beq (Nat.mod (Nat.mul x y) (nat_lit 2)) (nat_lit 1)) (Nat.ble z (nat_lit 32767)))

theorem quickly_eq {f : Int → Int → Int} {g : Nat → Nat → Nat}
    (h : ∀ a b : Nat, f a b = g a b) : quickly f g = binary f := by
  funext x y
  show Bool.rec (motive := fun _ => Nat) (binary f x y) (2 * g (x / 2) (y / 2) + 1)
    (both (Nat.beq (x * y % 2) 1) (Nat.ble (g (x / 2) (y / 2)) 32767)) = _
  cases e : both (Nat.beq (x * y % 2) 1) (Nat.ble (g (x / 2) (y / 2)) 32767) with
  | false => rfl
  | true =>
    simp only [both_eq, Bool.and_eq_true, Nat.beq_eq, Nat.ble_eq] at e
    have odd : x % 2 = 1 ∧ y % 2 = 1 := by
      have := e.1
      rw [Nat.mul_mod] at this
      rcases Nat.mod_two_eq_zero_or_one x with a | a <;>
        rcases Nat.mod_two_eq_zero_or_one y with b | b <;> simp [a, b] at this ⊢
    rw [binary, decode, decode, if_pos odd.1, if_pos odd.2]
    show _ = code (ifSmall (f (x / 2 : Nat) (y / 2 : Nat)))
    rw [h, ifSmall, if_pos (by omega)]
    rfl

/-- A lookup's entries as codes, which are the digits of one number in base `2 ^ 17`. -/
def packEntries (entries : List Int) : Nat :=
  List.rec (nat_lit 0)
    (fun v _ rest => Nat.add (code (ifSmall v)) (Nat.mul (nat_lit 131072) rest)) entries

theorem packEntries_digit (entries : List Int) (i : Nat) :
    packEntries entries / 131072 ^ i % 131072 = code (entries[i]? >>= ifSmall) := by
  induction entries generalizing i with
  | nil => show 0 / _ % _ = 0; simp
  | cons v entries ih =>
    have small : code (ifSmall v) < 131072 := by
      unfold ifSmall; split
      · rcases v with n | n
        · show 2 * n + 1 < _; simp only [Small, Int.ofNat_eq_natCast] at *; omega
        · show 2 * n + 2 < _; omega
      · show 0 < _; omega
    show (code (ifSmall v) + 131072 * packEntries entries) / _ % _ = _
    cases i with
    | zero => show _ = code (ifSmall v); omega
    | succ i =>
      rw [Nat.pow_succ', ← Nat.div_div_eq_div_mul, List.getElem?_cons_succ, ← ih]
      congr 2; omega

/-- Only an odd code is a natural number, and so an index. -/
def entryOf (packed x : Nat) : Nat :=
  Nat.mul (Nat.mod x (nat_lit 2)) <|
    Nat.mod (Nat.div packed (Nat.pow (nat_lit 131072) (Nat.div x (nat_lit 2)))) (nat_lit 131072)

theorem entryOf_code (entries : List Int) (v : Option Int) :
    entryOf (packEntries entries) (code v) =
      code (do let i ← v; if i < 0 then none else ifSmall (← entries[i.toNat]?)) := by
  rcases v with _ | n | n
  · exact Nat.zero_mul _
  · show (2 * n + 1) % 2 * (packEntries entries / 131072 ^ ((2 * n + 1) / 2) % 131072) = _
    rw [show (2 * n + 1) % 2 = 1 by omega, show (2 * n + 1) / 2 = n by omega, Nat.one_mul,
      packEntries_digit]
    rfl
  · show (2 * n + 2) % 2 * (packEntries entries / 131072 ^ ((2 * n + 2) / 2) % 131072) = _
    rw [show (2 * n + 2) % 2 = 0 by omega, Nat.zero_mul]
    simp [Int.negSucc_lt_zero]; rfl

def isLiteral (e : Expression) : Bool :=
  Expression.rec (fun _ => false) (fun _ => true) (fun _ _ _ _ => false) (fun _ _ _ _ => false)
    (fun _ _ _ _ => false) (fun _ _ _ => false) (fun _ _ _ => false) e

/-- An operand's cases. Merging costs the most, so it is left out where it would seldom join any. -/
def operand (width depth : Nat) (e : Expression) (l : Cases) : Cases :=
  Bool.rec (l.merge width depth) l <|
    Expression.rec (fun _ => true) (fun _ => true) (fun a b _ _ => isLiteral a || isLiteral b)
      (fun a b _ _ => isLiteral a || isLiteral b) (fun a b _ _ => isLiteral a || isLiteral b)
      (fun _ _ _ => false) (fun _ _ _ => false) e

theorem operand_gives {width depth : Nat} {e : Expression} (hq : q < width) (g : l.Gives q x) :
    (operand width depth e l).Gives q x := by
  have either (b : Bool) : (Bool.rec (l.merge width depth) l b : Cases).Gives q x := by
    cases b
    · exact Cases.merge_gives hq g
    · exact g
  exact either _

def casesOf (k n bits width depth : Nat) (e : Expression) : Cases :=
  let joined (f : Nat → Nat → Nat) (x y : Expression) (a b : Cases) :=
    (operand width depth x a).pairs f (operand width depth y b)
  Expression.rec (motive := fun _ => Cases)
    (fun i => force i fun i => cellCases (fun a => code (ifSmall (Int.ofNat a))) k n bits i k)
    (fun v => force (code (ifSmall v)) fun x => force (having k n 0 n bits) fun s => .cons x s .nil)
    (joined (quickly Int.add Nat.add))
    (joined (binary Int.sub))
    (joined (quickly Int.mul Nat.mul))
    (fun _ m a => force (code (some (Int.ofNat m))) fun m =>
      a.map fun x => quickly Int.emod Nat.mod x m)
    (fun _ entries a => force (packEntries entries) fun packed => a.map (entryOf packed)) e

theorem casesOf_gives {k n bits width depth : Nat} {c : Line} (hc : ∀ i, c i < k)
    (hq : bits * window k c 0 n < width) (e : Expression) :
    (casesOf k n bits width depth e).Gives (bits * window k c 0 n) (code (e.value c)) := by
  have adding := quickly_eq (f := Int.add) (g := Nat.add) fun _ _ => rfl
  have multiplying := quickly_eq (f := Int.mul) (g := Nat.mul) fun _ _ => rfl
  have reducing := quickly_eq (f := Int.emod) (g := Nat.mod) fun _ _ => rfl
  have joined (f : Nat → Nat → Nat) (a b : Expression) {x y : Nat} {l m : Cases}
      (ga : l.Gives (bits * window k c 0 n) x) (gb : m.Gives (bits * window k c 0 n) y) :=
    Cases.pairs_gives f (operand_gives (depth := depth) (e := a) hq ga)
      (operand_gives (depth := depth) (e := b) hq gb)
  induction e with
  | cell i => exact cellCases_gives hc (fun a => code (ifSmall (Int.ofNat a))) n bits i (hc i)
  | lit v => exact .inl ⟨rfl, having_bit hc n bits fun h => absurd h (Nat.lt_irrefl n)⟩
  | add a b ga gb =>
    have g := joined (quickly Int.add Nat.add) a b ga gb
    rwa [congrFun (congrFun adding _), binary, decode_code, decode_code] at g
  | sub a b ga gb =>
    have g := joined (binary Int.sub) a b ga gb
    rwa [binary, decode_code, decode_code] at g
  | mul a b ga gb =>
    have g := joined (quickly Int.mul Nat.mul) a b ga gb
    rwa [congrFun (congrFun multiplying _), binary, decode_code, decode_code] at g
  | rem a m ga =>
    have g := Cases.map_gives (fun x => quickly Int.emod Nat.mod x (code (some (.ofNat m)))) ga
    rwa [congrFun (congrFun reducing (code (a.value c))), binary, decode_code, decode_code] at g
  | lookup a entries ga =>
    have g := Cases.map_gives (entryOf (packEntries entries)) ga
    rwa [entryOf_code] at g

/-- On all of `set`, the table's entry is the value of the code `x`. -/
def agrees (k bits table x set : Nat) : Bool :=
  force (Nat.div x 2) fun v =>
    both (Nat.beq (Nat.mod x 2) 1) <| both (Nat.ble (Nat.succ v) k) <|
    both (Nat.ble (Nat.succ v) (Nat.pow 2 bits)) <| allBelow bits fun j =>
      Nat.beq (Nat.land (Nat.shiftRight table j) set) (cond (v.testBit j) set 0)

theorem agrees_sound {k bits table set p : Nat} (h : agrees k bits table x set = true)
    (bit : set.testBit (bits * p)) : decode x = some ((digit bits table p % k : Nat) : Int) := by
  simp only [agrees, force_eq, both_eq, Bool.and_eq_true, Nat.beq_eq, Nat.ble_eq, allBelow_iff,
    div_eq, mod_eq] at h
  obtain ⟨odd, state, fits, each⟩ := h
  have : digit bits table p = x / 2 := Nat.eq_of_testBit_eq fun j => by
    rw [testBit_digit]
    by_cases hj : j < bits
    · have e : (table >>> j &&& set).testBit (bits * p) = _ :=
        congrArg (·.testBit (bits * p)) (each j hj)
      cases hv : (x / 2).testBit j <;> simpa [hv, hj, bit, Nat.add_comm] using e
    · have := Nat.pow_le_pow_right (n := 2) (by omega) (Nat.le_of_not_lt hj)
      simp [hj, Nat.testBit_lt_two_pow (Nat.lt_of_lt_of_le fits this)]
  rw [this, Nat.mod_eq_of_lt state, decode, if_pos odd]; rfl

/-- `depth` is a hint for speed: values whose codes are below `2 ^ depth` are merged. -/
@[irreducible] def checkLaw (r : Rule) (e : Expression) (depth : Nat) : Bool :=
  r.parts fun k s size bits table => force depth fun depth =>
  force (Nat.succ s) fun n => force (Nat.mul bits size) fun width =>
    both (Nat.ble (4 * e.size) size) <| both e.modest <|
    ((casesOf k n bits width depth e).merge width depth).all (agrees k bits table)

theorem law_of_check {r : Rule} {e : Expression} {depth : Nat} (h : checkLaw r e depth = true) :
    CompactLaw r e := by
  simp only [checkLaw, Rule.parts_iff, force_eq, both_eq, Bool.and_eq_true, Nat.ble_eq] at h
  obtain ⟨_, short, modest, all⟩ := h
  refine ⟨short, modest, fun c hc => ?_⟩
  have wide : 0 < r.bits := by unfold Rule.bits; split <;> omega
  have hq := Nat.mul_lt_mul_of_pos_left (window_lt hc 0 (r.s + 1)) wide
  obtain ⟨set, bit, right⟩ := Cases.all_gives all (Cases.merge_gives hq (casesOf_gives hc hq e))
  rw [← decode_code (e.value c)]
  exact agrees_sound right bit

end
end Automata
