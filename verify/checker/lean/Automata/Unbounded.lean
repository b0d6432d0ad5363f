import Automata.Laws

/-! The cases of `Laws.lean`, for an expression that is read as `Expression.unbounded`. -/

namespace Automata
noncomputable section

def onCodes (f : Int → Int → Int) (x y : Nat) : Nat :=
  code (do some (f (← decode x) (← decode y)))

/-- `onCodes f`, by `g` alone where both values are natural numbers. -/
def onNaturals (f : Int → Int → Int) (g : Nat → Nat → Nat) (x y : Nat) : Nat :=
  Bool.rec (onCodes f x y)
    (Nat.add (Nat.mul (nat_lit 2) (g (Nat.div x (nat_lit 2)) (Nat.div y (nat_lit 2)))) (nat_lit 1))
    (both (Nat.beq (Nat.mod x (nat_lit 2)) (nat_lit 1)) (Nat.beq (Nat.mod y (nat_lit 2)) (nat_lit 1)))

theorem onCodes_code (f : Int → Int → Int) (a b : Int) :
    onCodes f (code (some a)) (code (some b)) = code (some (f a b)) := by
  rw [onCodes, decode_code, decode_code]; rfl

theorem onNaturals_eq {f : Int → Int → Int} {g : Nat → Nat → Nat}
    (h : ∀ a b : Nat, f a b = g a b) (x y : Nat) : onNaturals f g x y = onCodes f x y := by
  show Bool.rec (motive := fun _ => Nat) (onCodes f x y) (2 * g (x / 2) (y / 2) + 1)
    (both (Nat.beq (x % 2) 1) (Nat.beq (y % 2) 1)) = _
  cases odd : both (Nat.beq (x % 2) 1) (Nat.beq (y % 2) 1) with
  | false => rfl
  | true =>
    simp only [both_eq, Bool.and_eq_true, Nat.beq_eq] at odd
    rw [onCodes, decode, decode, if_pos odd.1, if_pos odd.2]
    show _ = code (some (f (x / 2 : Nat) (y / 2 : Nat)))
    rw [h]; rfl

def unary (f : Int → Option Int) (x : Nat) : Nat := code (decode x >>= f)

def entryAt (entries : List Int) : Nat → Option Int :=
  List.rec (fun _ => none) (fun v _ rest i => Nat.rec (some v) (fun i _ => rest i) i) entries

theorem entryAt_eq (entries : List Int) (i : Nat) : entryAt entries i = entries[i]? := by
  induction entries generalizing i with
  | nil => rfl
  | cons v entries ih => cases i with
    | zero => rfl
    | succ i => exact ih i

def entryOrZero (entries : List Int) (i : Int) : Option Int :=
  some ((force i.toNat (entryAt entries)).getD 0)

def unboundedCases (k s n bits width depth : Nat) (e : Expression) : Cases :=
  Expression.rec (motive := fun _ => Cases)
    (fun i => force i fun i =>
      cellCases (fun a => code (some (Int.ofNat (cond (Nat.ble i s) a 0)))) k n bits i k)
    (fun v => force (code (some v)) fun x => force (having k n 0 n bits) fun s => .cons x s .nil)
    (fun _ _ a b => (a.pairs (onNaturals Int.add Nat.add) b).merge width depth)
    (fun _ _ a b => (a.pairs (onCodes Int.sub) b).merge width depth)
    (fun _ _ a b => (a.pairs (onNaturals Int.mul Nat.mul) b).merge width depth)
    (fun _ m a => force (code (some (Int.ofNat m))) fun m =>
      (a.map fun x => onNaturals Int.emod Nat.mod x m).merge width depth)
    (fun _ entries a => (a.map (unary (entryOrZero entries))).merge width depth) e

theorem unboundedCases_gives {k s n bits width depth : Nat} {c : Line} (hc : ∀ i, c i < k)
    (hq : bits * window k c 0 n < width) (e : Expression) :
    (unboundedCases k s n bits width depth e).Gives (bits * window k c 0 n)
      (code (some (e.unbounded s c))) := by
  induction e with
  | cell i =>
    have same : (cell i).unbounded s c = Int.ofNat (cond (Nat.ble i s) (c i) 0) := by
      cases h : Nat.ble i s <;> simp [Expression.unbounded, ← Nat.ble_eq, h]
    exact same ▸ cellCases_gives hc
      (fun a => code (some (Int.ofNat (cond (Nat.ble i s) a 0)))) n bits i (hc i)
  | lit v => exact .inl ⟨rfl, having_bit hc n bits fun h => absurd h (Nat.lt_irrefl n)⟩
  | add a b ga gb =>
    have g := Cases.pairs_gives (onNaturals Int.add Nat.add) ga gb
    rw [onNaturals_eq fun _ _ => rfl, onCodes_code] at g
    exact Cases.merge_gives hq g
  | sub a b ga gb =>
    have g := Cases.pairs_gives (onCodes Int.sub) ga gb
    rw [onCodes_code] at g
    exact Cases.merge_gives hq g
  | mul a b ga gb =>
    have g := Cases.pairs_gives (onNaturals Int.mul Nat.mul) ga gb
    rw [onNaturals_eq fun _ _ => rfl, onCodes_code] at g
    exact Cases.merge_gives hq g
  | rem a m ga =>
    have g := Cases.map_gives (fun x => onNaturals Int.emod Nat.mod x (code (some (.ofNat m)))) ga
    rw [onNaturals_eq (x := code (some (a.unbounded s c))) fun _ _ => rfl, onCodes_code] at g
    exact Cases.merge_gives hq g
  | lookup a entries ga =>
    have g := Cases.map_gives (unary (entryOrZero entries)) ga
    have same : unary (entryOrZero entries) (code (some (a.unbounded s c))) =
        code (some ((lookup a entries).unbounded s c)) := by
      rw [unary, decode_code]
      show code (entryOrZero entries _) = _
      rw [entryOrZero, force_eq, entryAt_eq]; rfl
    exact Cases.merge_gives hq (same ▸ g)

@[irreducible] def checkUnbounded (r : Rule) (e : Expression) (depth : Nat) : Bool :=
  r.parts fun k s size bits table => force depth fun depth =>
  force (Nat.succ s) fun n => force (Nat.mul bits size) fun width =>
    both (Nat.ble (4 * e.size) size) <|
    (unboundedCases k s n bits width depth e).all (agrees k bits table)

theorem unbounded_of_check {r : Rule} {e : Expression} {depth : Nat}
    (h : checkUnbounded r e depth = true) : UnboundedLaw r e := by
  simp only [checkUnbounded, Rule.parts_iff, force_eq, both_eq, Bool.and_eq_true, Nat.ble_eq] at h
  obtain ⟨_, short, all⟩ := h
  refine ⟨short, fun c hc => ?_⟩
  have wide : 0 < r.bits := by unfold Rule.bits; split <;> omega
  have hq := Nat.mul_lt_mul_of_pos_left (window_lt hc 0 (r.s + 1)) wide
  obtain ⟨set, bit, right⟩ := Cases.all_gives all (unboundedCases_gives hc hq e)
  exact Option.some.inj ((decode_code _).symm.trans (agrees_sound right bit))

end
end Automata
