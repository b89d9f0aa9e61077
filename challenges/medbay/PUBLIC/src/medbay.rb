# The lock on the medicine cabinet.

Drug = Struct.new(:name, :limit, :gap)
Dose = Struct.new(:hour, :drug, :mg)

class Cabinet
  CLASH_HOURS = 12
  LIMIT_HOURS = 24

  def initialize
    @drugs = {}
    @clashes = []
    @charts = Hash.new([])
  end

  def drug(name, limit, gap)
    @drugs[name] = Drug.new(name, limit.to_i, gap.to_i)
  end

  def clash(one, other)
    @clashes << [one, other]
  end

  def give(hour, patient, name, mg)
    dose = Dose.new(hour.to_i, @drugs.fetch(name), mg.to_i)
    doses = @charts[patient]
    refusal = mixed(doses, dose) || too_soon(doses, dose) || too_much(doses, dose)
    doses << dose unless refusal
    puts "#{hour} #{patient} #{name}: #{refusal || 'given'}"
  end

  def chart(patient)
    puts ["#{patient}:", *@charts[patient].map { |dose| "#{dose.drug.name}@#{dose.hour}" }].join(" ")
  end

  private

  def mixed(doses, dose)
    recent = doses.select { |past| dose.hour - past.hour < CLASH_HOURS }
    other = recent.reverse.find { |past| @clashes.include?([past.drug.name, dose.drug.name]) }
    "clashes with #{other.drug.name}" if other
  end

  def too_soon(doses, dose)
    latest = doses.select { |past| past.drug == dose.drug }.last
    return unless latest

    left = latest.hour + dose.drug.gap - dose.hour
    "wait #{left} h" if left.positive?
  end

  def too_much(doses, dose)
    taken = doses.sum do |past|
      counts = past.drug == dose.drug and dose.hour - past.hour < LIMIT_HOURS
      counts ? past.mg : 0
    end
    left = dose.drug.limit - taken
    "only #{left} mg left" if dose.mg > left
  end
end

cabinet = Cabinet.new
$stdin.each_line do |line|
  words = line.split
  cabinet.public_send(*words) unless words.empty?
end
